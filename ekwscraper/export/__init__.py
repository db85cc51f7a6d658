"""Published records as files for other programs."""
