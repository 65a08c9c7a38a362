"""The CI gate: what changed between two states, whom it breaks, and whether it may merge."""
