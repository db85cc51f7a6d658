"""Pure: stored pages and a definition go in; records or violations come out."""
