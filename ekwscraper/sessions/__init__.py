"""Logs in to a site, and keeps the session between runs."""
