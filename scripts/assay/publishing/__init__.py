"""The end of a build: its summary, and the gold that analysts read."""
