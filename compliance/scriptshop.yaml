refused: >-
  The shop is the sandbox's stand-in and has no real host. On loopback it needs no record:
  crawl it with -a base_url=http://127.0.0.1:PORT
