"""Which fields can be held at once, when conditions on integer fields choose between them."""

from collections.abc import Iterable, Sequence

from tileproof_lab.layout.model import Condition


def _allows(condition: Condition, code: int, known: int) -> bool:
    """Whether it can hold for a code of which only the `known` bits are settled."""
    settled = condition.mask & known
    matches = sum(value & settled == code & settled for value in condition.values)
    return (
        matches < 1 << (condition.mask ^ settled).bit_count() if condition.excludes else matches > 0
    )


def _can_hold(conditions: Sequence[Condition], code: int = 0, known: int = 0) -> bool:
    """Of conditions on one field, whose bits it settles one at a time."""
    if not all(_allows(condition, code, known) for condition in conditions):
        return False
    open_bits = next(filter(None, (condition.mask & ~known for condition in conditions)), 0)
    bit = open_bits & -open_bits
    return not bit or any(_can_hold(conditions, code | value, known | bit) for value in (0, bit))


def can_all_hold(conditions: Iterable[Condition]) -> bool:
    by_field: dict[int, list[Condition]] = {}
    # Those with few ways to hold come first, which keeps the search short.
    for condition in sorted(conditions, key=lambda each: (each.excludes, each.mask.bit_count())):
        by_field.setdefault(condition.field, []).append(condition)
    return all(map(_can_hold, by_field.values()))
