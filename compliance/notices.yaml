# Bailiffs' auction notices. Their listings are reported to be allowed by robots.txt, and the
# portal's JSON search, which is behind a CAPTCHA, is left out of the paths.
refused: >-
  Nobody has reviewed the portal's terms or its robots.txt, and notices name debtors. Read saved
  notices with `ekwscraper import notices FOLDER`, or review the site and write your own record
  (docs/crawling.md).
hosts: [licytacje.komornik.pl]
paths: [/wyszukiwarka/obwieszczenia-o-licytacji]
