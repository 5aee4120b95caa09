"""Small pieces of English that messages share."""

import difflib
from collections.abc import Iterable


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Iterable[str], most: int = 8) -> str:
    """`a, b and c`, or `a, b and 7 more`."""
    names = list(names)
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def nearest(name: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    return next(iter(difflib.get_close_matches(name, list(known), n=1, cutoff=cutoff)), None)


def suggestion(name: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name."""
    known = list(known)
    if match := nearest(name, known):
        return f'Did you mean "{match}"?'
    if not known:
        return "None is declared."
    return f'The nearest is "{nearest(name, known, cutoff=0)}", of {listed(known, 14)}.'
