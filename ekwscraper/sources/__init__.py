"""Pure: the models and readers of particular sources."""
