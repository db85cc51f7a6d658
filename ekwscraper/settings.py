"""Scrapy settings. Those that differ from Scrapy's defaults for safety say why."""

from scrapy.settings import default_settings

from ekwscraper.reading.limits import MAX_PAGE_BYTES

BOT_NAME = "ekwscraper"
COMMANDS_MODULE = "ekwscraper.commands"
SPIDER_LOADER_CLASS = "ekwscraper.spiders.loader.SourceLoader"

DOWNLOADER_MIDDLEWARES = {
    "ekwscraper.middlewares.compliance.ComplianceGate": 40,
    "ekwscraper.middlewares.retry.Retry": 550,
    "ekwscraper.middlewares.archive.RawArchive": 570,
    "ekwscraper.middlewares.answers.Decompression": 590,
    "ekwscraper.middlewares.answers.Redirects": 600,
    "ekwscraper.middlewares.cookies.Cookies": 700,
    "ekwscraper.middlewares.proxies.ProxyPool": 750,
    "ekwscraper.middlewares.identity.Identity": 940,
    "ekwscraper.middlewares.budget.HostBudget": 950,
    "scrapy.downloadermiddlewares.cookies.CookiesMiddleware": None,
    "scrapy.downloadermiddlewares.httpcompression.HttpCompressionMiddleware": None,
    "scrapy.downloadermiddlewares.offsite.OffsiteMiddleware": None,
    "scrapy.downloadermiddlewares.redirect.RedirectMiddleware": None,
    "scrapy.downloadermiddlewares.retry.RetryMiddleware": None,
    "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware": None,
    "scrapy.downloadermiddlewares.useragent.UserAgentMiddleware": None,
}
DOWNLOAD_HANDLERS = {
    **dict.fromkeys(("http", "https"), "ekwscraper.middlewares.transport.Transport"),
    **dict.fromkeys(("data", "file", "ftp", "s3")),
}
ITEM_PIPELINES = {
    "ekwscraper.pipelines.fingerprint.FingerprintPipeline": 100,
    "ekwscraper.pipelines.validation.ValidationPipeline": 200,
    "ekwscraper.pipelines.breaker.BreakerPipeline": 250,
    "ekwscraper.pipelines.quarantine.QuarantinePipeline": 300,
    "ekwscraper.pipelines.upsert.UpsertPipeline": 400,
}
EXTENSIONS = {
    # Ahead of the feed exporter, which must still be open when the run is published.
    "ekwscraper.extensions.lifecycle.RunLifecycle": -10,
    "ekwscraper.extensions.throttle.AdaptiveThrottle": 0,
}

# In seconds, but for the count. docs/crawling.md explains them.
RETRY_PATIENCE = 60
THROTTLE_MAX_WAIT = 60
BREAKER_FAILURES = 5
BREAKER_COOL_DOWN = 300

# Both open a local port that runs code.
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False
# Even switched off they would be imported, and one brings a web server with it.
EXTENSIONS_BASE = {
    path: order
    for path, order in default_settings.EXTENSIONS_BASE.items()
    if not path.endswith(("TelnetConsole", "RemoteControl"))
}
DOWNLOAD_VERIFY_CERTIFICATES = True
DOWNLOAD_MAXSIZE = MAX_PAGE_BYTES
DOWNLOAD_TIMEOUT = 30
# It would take proxies from the environment, unseen by the pool.
HTTPPROXY_ENABLED = False
# A cached answer would pass for one verified now.
HTTPCACHE_ENABLED = False
# The gate puts each vetted address there.
DNSCACHE_ENABLED = True
METAREFRESH_ENABLED = False

FEED_EXPORT_ENCODING = "utf-8"
# A run that publishes nothing must not replace the last good feed with an empty one.
FEED_STORE_EMPTY = False
# The stock exporter would let a spreadsheet run a source's text as a formula.
FEED_EXPORTERS = {"csv": "ekwscraper.extensions.feeds.TextSafeCsvExporter"}
LOG_LEVEL = "WARNING"
LOG_FORMATTER = "ekwscraper.extensions.logs.ItemFreeLogFormatter"
