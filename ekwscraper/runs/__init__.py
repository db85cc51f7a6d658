"""A run from its first page to its publication, shared by crawl, import and replay."""
