"""The labels that a format or an annotation scheme uses for relations."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from unknot.core.errors import InputError, quoted
from unknot.qualitative.calculi.calculus import Calculus, plain

ANYTHING, NOTHING = "*", "()"


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Of the labels for one relation, the first is the one to write."""

    name: str
    calculus: Calculus
    labels: Mapping[str, int] = field(default_factory=dict, repr=False)
    open: bool = True  # the calculus's own names are labels too
    vague: str | None = ANYTHING  # the label to write where no other fits
    # Nodes that may have no extent, and the only labels that a link of such a node can take.
    instants: frozenset[str] = field(default=frozenset(), repr=False)
    for_instants: tuple[str, ...] = ()
    only_read: tuple[str, ...] = ()  # labels that are never written
    families: tuple[str, ...] = ()  # beginnings of labels, of which a new label keeps the old one's
    notes: tuple[str, ...] = field(default=(), repr=False)  # what was left out of the user's table of labels

    @cached_property
    def _loose(self) -> dict[str, int]:
        return {plain(label): relation for label, relation in reversed(list(self.labels.items()))}

    def _single(self, label: str) -> int | None:
        for known in (self.labels.get(label), self._loose.get(plain(label))):
            if known is not None:
                return known
        if not self.open:
            return None
        if base := self.calculus.lookup(label):
            return base
        if "?" in label:  # SparQ's wildcard for one character
            pattern = re.compile(".".join(map(re.escape, label.split("?"))), re.IGNORECASE)
            names = self.labels or {name: 1 << base for base, name in enumerate(self.calculus.bases)}
            return sum({bit for name, bit in names.items() if pattern.fullmatch(name)}) or None
        return {ANYTHING: self.calculus.universal, NOTHING: 0}.get(label)

    def meaning(self, label: str) -> int | None:
        """The relation of a label, or of several joined by `|`. None if one of them is unknown."""
        relation = 0
        for part in self.calculus.split(label):
            if (known := self._single(part)) is None:
                return None
            relation |= known
        return relation

    def unknown(self, label: str) -> str:
        known = list(self.labels or self.calculus.bases)
        listed = ", ".join(known[:20]) + ", ..." * (len(known) > 20)
        return f"{quoted(label)} is not a label of {self.name} ({listed})"

    def parse(self, label: str) -> int:
        if (relation := self.meaning(label)) is None:
            raise InputError(self.unknown(label))
        return relation

    @cached_property
    def writable(self) -> dict[int, str]:
        """Each relation that one label can state, short of allowing everything, with that label."""
        labels = [
            *(one for one in self.labels if one not in self.only_read),
            *(self.calculus.bases if self.open else ()),
        ]
        writable: dict[int, str] = {}
        for label in labels:
            if (relation := self._single(label)) and relation != self.calculus.universal:
                writable.setdefault(relation, label)
        return writable

    @cached_property
    def writable_for_instants(self) -> dict[int, str]:
        return {relation: label for label in self.for_instants if (relation := self._single(label))}

    def writable_like(self, old: str | None) -> dict[int, str]:
        """Where the old label is of a family, or is one for instants, the others of its kind."""
        if old in self.for_instants:
            return self.writable_for_instants
        family = next((one for one in self.families if (old or "").startswith(one)), None)
        return {
            relation: label for label, relation in self.labels.items() if family and label.startswith(family)
        }

    def writable_between(self, source: str, target: str) -> dict[int, str]:
        has_instant = source in self.instants or target in self.instants
        return self.writable_for_instants if has_instant else self.writable


@lru_cache(maxsize=8)
def own_vocabulary(calculus: Calculus) -> Vocabulary:
    """For a network that no file gave labels."""
    return Vocabulary(calculus.name, calculus)
