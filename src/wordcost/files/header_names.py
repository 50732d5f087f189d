"""Column names as people vary them."""

from collections.abc import Collection, Iterable


def header_key(name: str) -> str:
    """What is left of a header without its case, and with spaces as underscores."""
    return "_".join(name.casefold().split())


def matches(cells: Iterable[str], expected: Collection[str]) -> int:
    """How many of the expected column names are among the cells, in any case."""
    return len(set(map(header_key, cells)) & set(map(header_key, expected)))
