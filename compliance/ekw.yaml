# The Ministry of Justice's land register viewer.
refused: >-
  The viewer is for people: it stands behind bot protection, no terms of use or robots.txt are
  on record, and the Ministry is reported to object to automated collection. Save each
  register's pages in your browser, then run: ekwscraper import ekw FOLDER
hosts: [przegladarka-ekw.ms.gov.pl]
paths: [/eukw_prz/KsiegiWieczyste]
terms:
  verdict: unclear
  basis: >-
    Anyone who knows a register's number may view it (art. 36⁴ ust. 6 u.k.w.h.), but the data
    protection authority treats the numbers as personal data (DKN.5112.13.2020). A third party
    reports that there is no API and no bulk licence.
