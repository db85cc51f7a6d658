"""Scrapy's cookie jar, kept from making a request of its own."""

from scrapy.downloadermiddlewares import cookies
from tldextract import TLDExtract

# As shipped it downloads the public suffix list, past the gate. The bundled copy will do.
cookies._split_domain = TLDExtract(
    suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True
)


class Cookies(cookies.CookiesMiddleware):
    pass
