"""Scrapy extensions: the run's lifecycle, the throttle, alerts."""
