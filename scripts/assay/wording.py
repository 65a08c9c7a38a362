"""Small pieces of messages."""

from collections.abc import Sequence


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def some_of(names: Sequence[str], most: int = 3) -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def printable(text: str) -> str:
    """Text with its control characters spelled out, so that a file name cannot forge a line."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
