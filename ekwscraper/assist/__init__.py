"""Model-assisted extraction: a model points at a value, and code decides whether to believe it."""
