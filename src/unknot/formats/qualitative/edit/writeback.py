"""Writing repairs into the file that they were found in."""

from collections.abc import Sequence
from dataclasses import replace

from unknot.core.errors import WrongAnswerError
from unknot.formats.document import ReadOptions
from unknot.formats.qualitative.edit.spans import NetworkDocument
from unknot.formats.source import Source
from unknot.qualitative.calculi.vocabulary import Vocabulary
from unknot.qualitative.model.network import Network
from unknot.qualitative.model.results import Repair
from unknot.qualitative.model.spelling import Speller


def _edit(speller: Speller, repair: Repair, now: int) -> tuple[str, str | None]:
    if label := speller.label(repair, now):
        return "relabelled", label
    if label := speller.vague():
        return "vague", label
    return "removed", None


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


def _says_anything(network: Network, relations: dict[int, int]) -> bool:
    universal = network.calculus.universal
    return any(relations.get(index, network.relations[index]) != universal for index in network.labels)


def _is_relabelled_copy(old: Network, new: Network, relations: dict[int, int]) -> bool:
    """The usual case, which is far quicker to confirm than by comparing statements."""
    expected = old.relations.copy()
    for index, relation in relations.items():
        expected[index] = relation
    return (new.nodes, new.sources, new.targets, new.relations) == (
        old.nodes,
        old.sources,
        old.targets,
        expected,
    )


def _recheck(
    document: NetworkDocument, data: bytes, options: ReadOptions, relations: list[dict[int, int]]
) -> None:
    if not any(map(_says_anything, document.problems, relations)):
        return
    # Fewer labels might fit another vocabulary.
    names = {network.vocabulary.name for network in document.problems if network.vocabulary}
    is_settled = options.labels or options.calculus or len(names) != 1
    again = ReadOptions(calculus=options.calculus, labels=options.labels if is_settled else names.pop())
    reread = document.format.read(Source(document.source.name, data), again)
    assert isinstance(reread, NetworkDocument)
    before, after = document.problems, reread.problems
    if len(before) == len(after) and all(map(_is_relabelled_copy, before, after, relations)):
        return
    expected = set().union(*map(_statements, before, relations))
    if set().union(*(_statements(network, {}) for network in after)) != expected:
        raise WrongAnswerError("the edited file would not hold the repaired links, so it was not written")


def write_back(
    document: NetworkDocument, repairs: Sequence[list[Repair]], options: ReadOptions, drop: bool = False
) -> bytes:
    """The file with the repairs of each of its networks made. Each repair then says how."""
    if not any(repairs):
        return document.source.data
    spellers: dict[Vocabulary, Speller] = {}
    relations: list[dict[int, int]] = []
    for network, listed in zip(document.problems, repairs):
        vocabulary, calculus = network.vocabulary, network.calculus
        assert vocabulary is not None
        if vocabulary not in spellers:
            alike = (other for other in document.problems if other.vocabulary is vocabulary)
            spellers[vocabulary] = Speller(vocabulary, (x for other in alike for x in other.labels.values()))
        relations.append({})
        for at, repair in enumerate(listed):
            now = 1 << calculus.bases.index(repair.now)
            edit, label = ("removed", None) if drop else _edit(spellers[vocabulary], repair, now)
            listed[at] = replace(repair, edit=edit, written=label)
            if not drop:
                listed[at] = replace(listed[at], new_label=label if edit == "relabelled" else None)
            relations[-1][repair.index] = (label and vocabulary.meaning(label)) or calculus.universal
    data = document.edited([{repair.index: repair.written for repair in listed} for listed in repairs])
    _recheck(document, data, options, relations)
    return data
