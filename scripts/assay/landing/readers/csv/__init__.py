"""Delimited text."""

from assay.landing.readers.csv.reader import read_csv
from assay.landing.readers.reader import OpenFile, Reader
from assay.landing.readers.reading import Reading

_USUAL_DELIMITERS = {".csv": ",", ".tsv": "\t", ".tab": "\t", ".psv": "|", ".txt": ","}


def _read(file: OpenFile) -> Reading:
    return read_csv(file.lines(), file.contract, _USUAL_DELIMITERS[file.suffix])


READER = Reader(tuple(_USUAL_DELIMITERS), _read, is_text=True, is_bulk=True)
