"""JSON documents and JSON Lines."""

from assay.landing.readers.json.reader import read_json
from assay.landing.readers.reader import OpenFile, Reader
from assay.landing.readers.reading import Reading


def _read(file: OpenFile) -> Reading:
    return read_json(file.lines(), file.suffix != ".json", file.contract.format.records)


READER = Reader((".json", ".jsonl", ".ndjson"), _read, is_text=True, is_bulk=True)
