"""Scrapy settings. Those that differ from Scrapy's defaults for safety say why."""

from ekwscraper.reading.page import MAX_PAGE_BYTES

BOT_NAME = "ekwscraper"
COMMANDS_MODULE = "ekwscraper.commands"
SPIDER_LOADER_CLASS = "ekwscraper.spiders.loader.SourceLoader"

DOWNLOADER_MIDDLEWARES = {
    "ekwscraper.middlewares.compliance.ComplianceGate": 40,
    "ekwscraper.middlewares.retry.Retry": 550,
    "ekwscraper.middlewares.archive.RawArchive": 570,
    "ekwscraper.middlewares.cookies.Cookies": 700,
    "scrapy.downloadermiddlewares.cookies.CookiesMiddleware": None,
    "scrapy.downloadermiddlewares.retry.RetryMiddleware": None,
}
ITEM_PIPELINES = {
    "ekwscraper.pipelines.fingerprint.FingerprintPipeline": 100,
    "ekwscraper.pipelines.validation.ValidationPipeline": 200,
    "ekwscraper.pipelines.quarantine.QuarantinePipeline": 300,
    "ekwscraper.pipelines.upsert.UpsertPipeline": 400,
}
# Ahead of the feed exporter, which must still be open when the run is published.
EXTENSIONS = {"ekwscraper.extensions.lifecycle.RunLifecycle": -10}

# Both open a local port that runs code.
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False
DOWNLOAD_VERIFY_CERTIFICATES = True
DOWNLOAD_MAXSIZE = MAX_PAGE_BYTES
DOWNLOAD_TIMEOUT = 30
HTTPPROXY_ENABLED = False
METAREFRESH_ENABLED = False

FEED_EXPORT_ENCODING = "utf-8"
# A run that publishes nothing must not replace the last good feed with an empty one.
FEED_STORE_EMPTY = False
# The stock exporter would let a spreadsheet run a source's text as a formula.
FEED_EXPORTERS = {"csv": "ekwscraper.extensions.feeds.TextSafeCsvExporter"}
LOG_LEVEL = "WARNING"
LOG_FORMATTER = "ekwscraper.extensions.logs.ItemFreeLogFormatter"
