"""Column names that do not clash."""

from collections.abc import Iterable


def distinct(names: Iterable[str]) -> list[str]:
    """A name that came before gets a number."""
    taken: dict[str, None] = {}
    for name in names:
        free, number = name, 1
        while free in taken:
            number += 1
            free = f"{name}_{number}"
        taken[free] = None
    return [*taken]
