"""Probabilities for the labels of a pair, as ordinary weighted links.

Link k says that the relation is among the k likeliest labels, and weighs log(p[k] / p[k + 1]). A
solution that needs the label of probability p breaks links that weigh log(p[1] / p) in all, so the
lightest repair is the most probable consistent labelling.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from unknot.core.errors import InputError
from unknot.qualitative.calculi.vocabulary import Vocabulary

_DECIMALS = 9
# Probabilities that add up to less than this were not merely rounded.
_WHOLE = 0.98


class Option(NamedTuple):
    label: str
    relation: int
    probability: float


class Guess(NamedTuple):
    links: range
    options: list[Option]  # the likeliest first


class NestedLink(NamedTuple):
    """The likeliest few labels together."""

    label: str
    relation: int
    weight: float
    labels: int  # how many


def _with_the_rest(options: Sequence[Option], vocabulary: Vocabulary) -> list[Option]:
    """Labels that are not listed share the probability that is left."""
    total, listed = sum(option.probability for option in options), {option.relation for option in options}
    if total >= _WHOLE:
        return list(options)
    rest = {relation: label for relation, label in vocabulary.writable.items() if relation not in listed}
    return [*options, *(Option(label, relation, (1 - total) / len(rest)) for relation, label in rest.items())]


def likeliest_first(options: Sequence[Option], vocabulary: Vocabulary, line: int | None) -> list[Option]:
    """The labels that are possible."""
    for option in options:
        if not 0 <= option.probability <= 1:
            raise InputError(f"a probability must lie between 0 and 1, not {option.probability}", line=line)
    possible = [option for option in _with_the_rest(options, vocabulary) if option.probability > 0]
    return sorted(possible, key=lambda option: -option.probability)


def nested_links(ranked: Sequence[Option], universal: int) -> Iterator[NestedLink]:
    """The last one is hard. Those that would weigh nothing are left out."""
    union = 0
    for count, option in enumerate(ranked, 1):
        union |= option.relation
        label = "|".join(one.label for one in ranked[:count])
        if count == len(ranked) or union == universal:
            yield NestedLink(label, union, math.inf, count)
            return
        weight = round(math.log(option.probability) - math.log(ranked[count].probability), _DECIMALS)
        if weight:
            yield NestedLink(label, union, weight, count)
