"""Item pipelines: thin adapters over the steps that import and replay share."""
