"""A qualitative calculus as data. A relation is an `int` with one bit for each base relation."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from unknot.core.arrays import Array
from unknot.core.errors import InputError, quoted

MAX_BASE_RELATIONS = 512


def members(relation: int) -> Iterator[int]:
    """The base relations of a relation, in order."""
    while relation:
        yield (relation & -relation).bit_length() - 1
        relation &= relation - 1


def plain(label: str) -> str:
    """A label without the case, width, spaces, dashes and underscores that people vary."""
    return re.sub(r"[\s_-]+", "", unicodedata.normalize("NFKC", label)).casefold()


@dataclass(frozen=True, eq=False)
class Calculus:
    """Base relations with their converses and compositions, and what is known of the calculus."""

    name: str
    bases: tuple[str, ...]
    converses: tuple[int, ...]
    composition: Array = field(repr=False)  # bool[a, b, c]: x a y and y b z allow x c z
    identity: int
    aliases: Mapping[str, str] = field(default_factory=dict, repr=False)
    # bool[relation]: a class that closure decides. Only a calculus that has one can be called
    # consistent, and is taken to have the patchwork property, which blocks and chordal closure need.
    tractable: Array | None = field(default=None, repr=False)
    # int[base, p, q]: the sign of (point p of x) - (point q of y), for things on one time line.
    signs: Array | None = field(default=None, repr=False)
    given_weights: tuple[int, ...] | None = field(default=None, repr=False)
    files: tuple[str, ...] = field(default=(), repr=False)  # the paths that it was read from

    @property
    def universal(self) -> int:
        return (1 << len(self.bases)) - 1

    @property
    def decided_by_closure(self) -> bool:
        return self.tractable is not None

    @cached_property
    def weights(self) -> Array:
        """How permissive each base relation is: the size of its compositions, scaled to 1..4."""
        if self.given_weights:
            return np.array(self.given_weights)
        sizes = self.composition.sum(axis=(1, 2))
        scaled: Array = 1 + np.rint(3 * (sizes - sizes.min()) / max(1, np.ptp(sizes))).astype(np.int64)
        return scaled

    @cached_property
    def _spellings(self) -> dict[str, int]:
        """Exact names come last and win, as a user's calculus may tell `a` from `A`."""
        exact = {name: 1 << base for base, name in enumerate(self.bases)}
        loose = {plain(name): bit for name, bit in exact.items()}
        if len(loose) < len(exact):
            loose = {}
        return {plain(alias): exact[name] for alias, name in self.aliases.items()} | loose | exact

    def lookup(self, label: str) -> int | None:
        """The base relation with this name, as a relation."""
        return self._spellings.get(label) or self._spellings.get(plain(label))

    @cached_property
    def _alternative(self) -> re.Pattern[str] | None:
        barred = sorted((name for name in self.bases if "|" in name), key=len, reverse=True)
        names = "|".join(map(re.escape, barred))
        return re.compile(rf"\s*+({names}|[^|]*+)\s*+\|") if barred else None

    def split(self, label: str) -> list[str]:
        """The alternatives that `|` joins. In branching time, a bar is also the name of a relation."""
        parts = self._alternative.findall(label + "|") if self._alternative else label.split("|")
        return [part.strip() for part in parts]

    def parse(self, relations: str | Iterable[str]) -> int:
        """Read `"before|meets"` or `["before", "meets"]`. `"*"` allows everything."""
        relation = 0
        for label in self.split(relations) if isinstance(relations, str) else relations:
            known = self.lookup(label.strip()) or (self.universal if label.strip() == "*" else None)
            if known is None:
                choices = ", ".join(self.bases[:20]) + ", ..." * (len(self.bases) > 20)
                raise InputError(f"{quoted(label)} is not a relation of {self.name} ({choices})")
            relation |= known
        return relation

    def names(self, relation: int) -> tuple[str, ...]:
        return tuple(self.bases[base] for base in members(relation))

    def converse(self, relation: int) -> int:
        return sum(1 << self.converses[base] for base in members(relation))
