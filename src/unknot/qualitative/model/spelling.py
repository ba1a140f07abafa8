"""Labels as a file spells them: those of its links, and those that repaired links take."""

from collections import Counter
from collections.abc import Iterable

from unknot.qualitative.calculi.calculus import plain
from unknot.qualitative.calculi.schemes import scheme, scheme_name
from unknot.qualitative.calculi.vocabulary import Vocabulary
from unknot.qualitative.model.link import Link
from unknot.qualitative.model.network import Network

# They say what a node is, so any other relation in their place would be made up.
OF_NO_ORDER = ("sameAs", "hasBeginning", "hasEnd")


class Speller:
    def __init__(self, vocabulary: Vocabulary, used: Iterable[str]) -> None:
        self._vocabulary = vocabulary
        split = vocabulary.calculus.split
        parts = [part for label, _ in Counter(used).most_common() for part in split(label)]
        self._by_letters = {plain(part): part for part in reversed(parts)}
        self._by_meaning = {vocabulary.meaning(part): part for part in reversed(parts)}
        lettered = "".join(parts) if vocabulary.calculus.decided_by_closure else ""
        self._case = str.upper if lettered.isupper() else str.lower if lettered.islower() else str
        self._dash = "_" if "_" in lettered and "-" not in lettered else "-"

    def _spelt(self, label: str) -> str:
        if self._vocabulary.open:
            return self._by_meaning.get(self._vocabulary.meaning(label)) or self._case(label)
        is_mixed = not (label.isupper() or label.islower())
        usual = label if is_mixed else self._case(label).replace("-", self._dash)
        return self._by_letters.get(plain(label)) or usual

    def label(self, link: Link, now: int) -> str | None:
        """The most specific label that allows the base relation `now`, of those that the link can take."""
        vocabulary = self._vocabulary
        if link.label in OF_NO_ORDER and link.label in vocabulary.only_read:
            return None
        writable = vocabulary.writable_between(link.source, link.target)
        if link.label in vocabulary.for_instants:  # `before` turns into `after`, not into its synonym
            writable = writable | vocabulary.writable_for_instants
        else:
            writable = vocabulary.writable_like(link.label) or writable
        fitting = [relation for relation in writable if relation & now]
        return self._spelt(writable[min(fitting, key=int.bit_count)]) if fitting else None

    def vague(self) -> str | None:
        """The label that allows anything, if the file has one."""
        vocabulary = self._vocabulary
        label = vocabulary.vague or self._by_letters.get("vague")
        if label and vocabulary.meaning(label) == vocabulary.calculus.universal:
            return self._spelt(label)
        return None


def users_labels(network: Network) -> dict[int, str]:
    """By link. There are none if a table of them would mix schemes, or read back with another meaning."""
    if (vocabulary := network.vocabulary) is None:
        return network.labels if network.guesses else {}
    usual = scheme(vocabulary.name) if scheme_name(vocabulary.name) else vocabulary
    written = set(network.labels.values())
    if not written.isdisjoint(vocabulary.only_read) or any(
        usual.meaning(label) not in (None, vocabulary.meaning(label)) for label in written
    ):
        return {}
    if vocabulary.open:
        return network.labels
    spare = {relation: label for label, relation in reversed(list(vocabulary.labels.items()))}
    labels = {
        index: network.labels.get(index) or spare.get(relation, "")
        for index, relation in enumerate(network.relations)
        if index not in network.bounds or relation != network.calculus.universal
    }
    return labels if all(labels.values()) else {}
