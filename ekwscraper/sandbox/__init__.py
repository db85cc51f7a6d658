"""Local stand-ins for the sources, with faults. All data in them is invented."""
