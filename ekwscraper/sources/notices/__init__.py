"""Bailiffs' auctions and municipal tenders, read from how Polish notices are worded."""
