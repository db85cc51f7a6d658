"""What makes a crawl welcome: its basis, robots.txt, its pace, and knowing when to stop.

Nothing here imports Scrapy. Policies take the time as an argument, in seconds since the epoch.
"""
