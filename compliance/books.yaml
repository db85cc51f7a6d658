refused: >-
  Nobody has reviewed this site's terms or its robots.txt. Review them and write your own
  record (docs/crawling.md), or read saved pages with: ekwscraper import books FOLDER
hosts: [books.toscrape.com]
paths: [/]
