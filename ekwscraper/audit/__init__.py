"""Pure: whether a run's records may be published, and what broke if not."""
