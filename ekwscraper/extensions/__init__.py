"""Scrapy extensions: the run's lifecycle, the throttle, feeds and logs."""
