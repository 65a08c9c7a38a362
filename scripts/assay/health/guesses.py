"""What a build had to guess about a feed. Each guess is shown until the contract settles it."""

from collections.abc import Iterator

from assay.bronze import headers
from assay.bronze.log import Log
from assay.contracts.contract import Contract
from assay.core.wording import some_of
from assay.health.state import DotsGuess
from assay.landing.guesses import Guess, guesses


def all_guesses(bronze: Log, contract: Contract, dots: DotsGuess) -> Iterator[Guess]:
    own = [d for d in bronze.deliveries if d.feed == contract.feed and not bronze.is_withdrawn(d)]
    yield from guesses(own, contract.format)
    yield from dots_guess(dots)
    for name, cells in headers.mixed_signs(contract, bronze.files).items():
        yield Guess(
            text=f"{name} is read from {' and '.join(f'`{cell}`' for cell in cells)} alike",
            next_step="If they are not of one kind, name the right one in the column's `from`.",
        )


def dots_guess(dots: DotsGuess) -> Iterator[Guess]:
    if dots.deliveries:
        though = ", as a decimal comma in the same file suggests" * dots.has_comma
        yield Guess(
            text=f"Guessed that the dot in {some_of(dots.columns)} of {some_of(dots.deliveries)} "
            "is a decimal point: each has three digits after it, so it could mark "
            f"thousands{though}",
            next_step='Set `format.decimal` in the contract: "," if it does, and else ".".',
        )
