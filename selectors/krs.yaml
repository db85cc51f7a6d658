# The National Court Register's open API. docs/court-register.md explains the fields.
reader: ekwscraper.sources.krs.reader:CourtRegister
spider: ekwscraper.spiders.krs:EntitySpider
base_url: https://api-krs.ms.gov.pl

watch: [status, flags, name, address, capital, representation, shareholders, proceedings]
