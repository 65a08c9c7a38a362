"""Validation alone, one record at a time, against the schema that `assay export` gives. Prints how
long the loop took."""

import itertools
import json
import sys
import time
from decimal import Decimal
from pathlib import Path

from jsonschema import Draft202012Validator

SAMPLE = 100_000


def main(file: Path, schema: Path) -> None:
    validator = Draft202012Validator(json.loads(schema.read_text(), parse_float=Decimal))
    started = time.perf_counter()
    with file.open() as lines:
        verdicts = [
            validator.is_valid(json.loads(line, parse_float=Decimal))
            for line in itertools.islice(lines, SAMPLE)
        ]
    print(json.dumps({"records": len(verdicts), "seconds": time.perf_counter() - started}))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
