# The National Court Register's API. This record states facts; it is no legal review.
hosts: [api-krs.ms.gov.pl]
paths: [/api/krs]
terms:
  verdict: open_api
  basis: The register's official open API. It needs no key.
# No limit is published. Other clients use 0.5 to 2 requests a second.
rate: 1
