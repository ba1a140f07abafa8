"""The labels that a solution gives to the pairs that have probabilities."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from unknot.qualitative.model.network import Network
from unknot.qualitative.model.probabilities import Option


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


def labelling(network: Network, held: Sequence[int]) -> list[Labelled]:
    """`held` is the base relation of every link in a solution."""
    labelled = []
    for links, options in network.guesses:
        link = network.link(links.start)
        chosen = next(option for option in options if option.relation & held[links.start])
        labelled.append(Labelled(link.id, link.line, link.source, link.target, chosen, options[0]))
    return labelled


def decided(network: Network, labels: Sequence[Labelled]) -> Network:
    """The network with one link in the place of each pair's probabilities."""
    plain, guessed = network.without_links(), {index for guess in network.guesses for index in guess.links}
    for index in range(len(network)):
        if index not in guessed:
            plain.add_copy(network, index)
    for id, line, source, target, chosen, _ in labels:
        plain.add(source, chosen.relation, target, id=id, line=line, label=chosen.label)
    return plain
