# Bailiffs' auctions and municipal tenders. docs/notices.md explains the fields.
reader: ekwscraper.sources.notices.reader:Notices
spider: ekwscraper.spiders.notices:NoticeSpider
base_url: https://licytacje.komornik.pl

watch: [state, register_numbers, lots]
