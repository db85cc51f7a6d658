"""Navigation only: which request comes next."""
