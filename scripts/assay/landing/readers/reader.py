"""What a reader is: it turns a file of some format into records."""

import contextlib
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from typing import BinaryIO, NamedTuple

from assay.contracts.contract import Contract
from assay.landing.readers.packing import Content
from assay.landing.readers.reading import Reading
from assay.landing.readers.text import Lines


@dataclass(frozen=True)
class OpenFile:
    """A delivered file. A reader takes it as `lines` or as `content`, and both unpack it."""

    contract: Contract
    _content: Content
    stack: contextlib.ExitStack
    """Closed when the reading ends."""

    @property
    def suffix(self) -> str:
        return self._content.suffix

    def lines(self) -> Lines:
        """In UTF-8, whatever its encoding."""
        return Lines(self._content, self.contract.format.encoding)

    def content(self) -> BinaryIO:
        if not self._content.compression:
            return self.stack.enter_context(self._content.path.open("rb"))
        copy = self.stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        copy.writelines(self._content.chunks())
        copy.seek(0)
        return copy


class Reader(NamedTuple):
    suffixes: tuple[str, ...]
    """In lower case. The first is the one to suggest."""
    read: Callable[[OpenFile], Reading]
    """It, or taking its batches, raises Refused if the file cannot be read."""
    is_text: bool = False
    """A file of no bytes is an empty delivery in any other format, and is not given to `read`."""
    is_bulk: bool = False
    """A library reads its usual records, so several files can be read at once on threads."""
