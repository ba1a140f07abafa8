"""Writing repairs into the file that they were found in."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from unknot.core.errors import WrongAnswerError
from unknot.formats.document import ReadOptions
from unknot.formats.networks.editing import NetworkDocument
from unknot.formats.registry import read_document
from unknot.formats.source import Source
from unknot.qualitative.calculus import plain
from unknot.qualitative.nearness import nearest_first
from unknot.qualitative.network import Network
from unknot.qualitative.results import Repair
from unknot.qualitative.vocabulary import Vocabulary


class _Speller:
    """Chooses labels, and spells them as the file does."""

    def __init__(self, vocabulary: Vocabulary, used: Iterable[str]) -> None:
        self._vocabulary = vocabulary
        parts = [part.strip() for label, _ in Counter(used).most_common() for part in label.split("|")]
        self._by_letters = {plain(part): part for part in reversed(parts)}
        self._by_meaning = {vocabulary.meaning(part): part for part in reversed(parts)}
        lettered = "".join(parts) if vocabulary.calculus.decided_by_closure else ""
        self._case = str.upper if lettered.isupper() else str.lower if lettered.islower() else str
        self._chosen: dict[tuple[int, int], tuple[str, str | None]] = {}

    def _spelt(self, label: str) -> str:
        if self._vocabulary.open:
            return self._by_meaning.get(self._vocabulary.meaning(label)) or self._case(label)
        is_mixed = not (label.isupper() or label.islower())
        return self._by_letters.get(plain(label)) or (label if is_mixed else self._case(label))

    def _choose(self, old: int, now: int) -> tuple[str, str | None]:
        vocabulary = self._vocabulary
        fitting = [relation for relation in vocabulary.writable if relation & now]
        if fitting:
            nearest = nearest_first(vocabulary.calculus, old, fitting)[0]
            return "relabelled", self._spelt(vocabulary.writable[nearest])
        vague = vocabulary.vague or self._by_letters.get("vague")
        if vague and vocabulary.meaning(vague) == vocabulary.calculus.universal:
            return "vague", self._spelt(vague)
        return "removed", None

    def edit(self, old: int, now: int) -> tuple[str, str | None]:
        if (old, now) not in self._chosen:
            self._chosen[old, now] = self._choose(old, now)
        return self._chosen[old, now]


def _statements(network: Network, relations: dict[int, int]) -> set[tuple[str, str, int]]:
    """What the file's links say, whichever way round. Blank nodes have no lasting names."""
    names = ["" if name.startswith("_:") else name for name in network.nodes]
    said, calculus = set(), network.calculus
    converses = {
        relation: calculus.converse(relation) for relation in {*network.relations, *relations.values()}
    }
    for index in network.labels:
        relation = relations.get(index, network.relations[index])
        x, y = names[network.sources[index]], names[network.targets[index]]
        if relation != calculus.universal:
            said.add(min((x, y, relation), (y, x, converses[relation])))
    return said


def _recheck(
    document: NetworkDocument, data: bytes, options: ReadOptions, relations: list[dict[int, int]]
) -> None:
    expected = set().union(*map(_statements, document.problems, relations))
    if not expected:
        return
    # Fewer labels might fit another vocabulary.
    names = {network.vocabulary.name for network in document.problems if network.vocabulary}
    is_settled = options.labels or options.calculus or len(names) != 1
    again = ReadOptions(document.format, options.calculus, options.labels if is_settled else names.pop())
    reread = read_document(Source(document.source.name, data), again)
    assert isinstance(reread, NetworkDocument)
    if set().union(*(_statements(network, {}) for network in reread.problems)) != expected:
        raise WrongAnswerError("the edited file would not hold the repaired links, so it was not written")


def write_back(
    document: NetworkDocument, repairs: Sequence[list[Repair]], options: ReadOptions, drop: bool = False
) -> bytes:
    """The file with the repairs of each of its networks made. Each repair then says how."""
    if not any(repairs):
        return document.source.data
    spellers: dict[Vocabulary, _Speller] = {}
    relations: list[dict[int, int]] = []
    for network, listed in zip(document.problems, repairs):
        vocabulary, calculus = network.vocabulary, network.calculus
        assert vocabulary is not None
        if vocabulary not in spellers:
            alike = (other for other in document.problems if other.vocabulary is vocabulary)
            spellers[vocabulary] = _Speller(vocabulary, (x for other in alike for x in other.labels.values()))
        relations.append({})
        for at, repair in enumerate(listed):
            old, now = network.relations[repair.index], 1 << calculus.bases.index(repair.now)
            edit, label = ("removed", None) if drop else spellers[vocabulary].edit(old, now)
            listed[at] = replace(repair, edit=edit, written=label)
            relations[-1][repair.index] = (label and vocabulary.meaning(label)) or calculus.universal
    data = document.edited([{repair.index: repair.written for repair in listed} for listed in repairs])
    _recheck(document, data, options, relations)
    return data
