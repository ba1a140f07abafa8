"""Numbers in words: the sum of a conflict, and what a bound becomes."""

from collections.abc import Sequence

from unknot.qualitative.explain.sums import Sum
from unknot.qualitative.model.axis import Axis
from unknot.qualitative.model.results import Repair
from unknot.qualitative.model.values import Exact, value_text

_MAX_TERMS = 12


def _length(axis: Axis, length: Exact) -> str:
    count = axis.show_length(length)
    return f"{count:.12g}" if isinstance(count, float) else str(count)


def _added(axis: Axis, terms: Sequence[Exact]) -> str:
    """Such as `10 + 3 - 2 = 11`."""
    shown = [_length(axis, term) for term in terms if term]
    if len(shown) > _MAX_TERMS:
        shown = [*shown[: _MAX_TERMS - 2], "...", shown[-1]]
    return (" + ".join(shown).replace("+ -", "- ") + " = ") * (len(shown) > 1) + _length(axis, sum(terms))


def sum_text(axis: Axis, found: Sum) -> str:
    needed, allowed, within = found.needed, found.allowed, ""
    subject, has_lengths = "that", any((*needed, *allowed))
    if found.dates:
        (first, last), (early, late) = found.dates, found.named
        if not has_lengths or (first > last and sum(allowed) <= 0 <= sum(needed)):
            return f"so {early} would have to come before {late}"
        if first > last:
            needed, subject = [first - last, *needed], f"from {late} to {early}" + " and on" * any(needed)
        else:
            allowed, within = [last - first, *allowed], f" from {early} to {late}" + " and on" * any(allowed)
    elif not has_lengths:
        return "so a moment would have to come before itself"
    more = "more than " * (sum(needed) == sum(allowed))
    takes = f"{subject} takes {more}{_added(axis, needed)}{axis.unit_name(axis.show_length(sum(needed)))}"
    if not found.dates and not any(allowed):
        return f"{takes}, but it leads back to where it began"
    return (
        f"{takes}, but there {'is' if sum(allowed) == axis.unit else 'are'} {_added(axis, allowed)}{within}"
    )


def moved_text(repair: Repair) -> str:
    """Such as `lasts 12, not 15`."""
    old, new = repair.bound, repair.new_bound
    assert old and new
    was = old.least if old.least != new.least else old.greatest
    assert was is not None
    if repair.is_of_a_node:
        return f"{repair.verb} {new.limits()}, not {value_text(was)}"
    return f"has a lag of {repair.now}, not {value_text(was)}"
