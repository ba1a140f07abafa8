"""Probabilities for the labels of a pair, as ordinary weighted links.

Link k says that the relation is among the k likeliest labels, and weighs log(p[k] / p[k + 1]). A
solution that needs the label of probability p breaks links that weigh log(p[1] / p) in all, so the
lightest repair is the most probable consistent labelling.
"""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from unknot.core.errors import InputError, quoted
from unknot.qualitative.calculi.vocabulary import own_vocabulary

if TYPE_CHECKING:
    from unknot.qualitative.model.network import Network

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


class Labelled(NamedTuple):
    """A pair's label in the most probable consistent labelling, and the one that was likeliest alone."""

    id: str
    line: int | None
    source: str
    target: str
    chosen: Option
    likeliest: Option

    def to_dict(self) -> dict[str, Any]:
        record = {"id": self.id, "line": self.line, "source": self.source, "target": self.target}
        chosen = {"label": self.chosen.label, "probability": self.chosen.probability}
        return record | chosen | {"likeliest": self.likeliest.label}


def _with_the_rest(network: "Network", options: Sequence[Option]) -> list[Option]:
    """Labels that are not listed share the probability that is left."""
    total, listed = sum(option.probability for option in options), {option.relation for option in options}
    if total >= _WHOLE:
        return list(options)
    known = (network.vocabulary or own_vocabulary(network.calculus)).writable
    rest = {relation: label for relation, label in known.items() if relation not in listed}
    return [*options, *(Option(label, relation, (1 - total) / len(rest)) for relation, label in rest.items())]


def add_guess(
    network: "Network", source: str, options: Sequence[Option], target: str, id: str, line: int | None
) -> None:
    for option in options:
        if not 0 <= option.probability <= 1:
            raise InputError(f"a probability must lie between 0 and 1, not {option.probability}", line=line)
    possible = [option for option in _with_the_rest(network, options) if option.probability > 0]
    ranked = sorted(possible, key=lambda option: -option.probability)
    if not ranked:
        raise InputError(f"no label of {quoted(source)} and {quoted(target)} is possible", line=line)
    first, union = len(network), 0
    for count, (option, following) in enumerate(zip(ranked, [*ranked[1:], None]), 1):
        union |= option.relation
        is_last = following is None or union == network.calculus.universal
        step = math.log(option.probability) - math.log(following.probability) if following else 0
        if is_last or round(step, _DECIMALS):
            network.add(
                source, union, target, weight=math.inf if is_last else round(step, _DECIMALS), line=line,
                id=f"{id}.{count}" if len(network) > first else id,
                label="|".join(option.label for option in ranked[:count]),
            )  # fmt: skip
        if is_last:
            break
    network.guesses.append(Guess(range(first, len(network)), ranked))


def labelling(network: "Network", held: Sequence[int]) -> list[Labelled]:
    """`held` is the base relation of every link in a solution."""
    labelled = []
    for links, options in network.guesses:
        link = network.link(links.start)
        chosen = next(option for option in options if option.relation & held[links.start])
        labelled.append(Labelled(link.id, link.line, link.source, link.target, chosen, options[0]))
    return labelled


def decided(network: "Network", labels: Sequence[Labelled]) -> "Network":
    """The network with one link in the place of each pair's probabilities."""
    plain, guessed = network.without_links(), {index for guess in network.guesses for index in guess.links}
    for index in range(len(network)):
        if index not in guessed:
            plain.add_copy(network, index)
    for id, line, source, target, chosen, _ in labels:
        plain.add(source, chosen.relation, target, id=id, line=line, label=chosen.label)
    return plain
