"""Tells owners of problems, each once, by webhook and by e-mail."""
