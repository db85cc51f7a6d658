"""`ekwscraper serve`: server-rendered pages, with no build step and no outside assets."""
