"""Writing repairs into the files that they were found in. Each is read again before it is saved."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from unknot.core.errors import WrongAnswerError
from unknot.formats.document import ReadOptions
from unknot.formats.qualitative.edit.spans import Change, Changes, NetworkDocument
from unknot.formats.source import Source
from unknot.qualitative.calculi.vocabulary import Vocabulary
from unknot.qualitative.model.axis import Axis, axis_of
from unknot.qualitative.model.bounds import DATE_LINK, Bound
from unknot.qualitative.model.network import Network
from unknot.qualitative.model.results import Repair
from unknot.qualitative.model.spelling import Speller

# In RDF these are a type, or a length that is described apart, where other intervals may share it.
_NO_CELL = ("Instant", "hasDuration", "hasDurationDescription", "hasTemporalDuration")
_NOT_WRITTEN = "the edited file would not hold the repaired links, so it was not written"


def _made(speller: Speller, network: Network, repair: Repair, drop: bool) -> tuple[Repair, Change]:
    """The repair with what is done for it."""
    if repair.new_bound and not (drop or repair.new_bound.column in _NO_CELL):
        return replace(repair, edit="moved", written=repair.now), repair.new_bound
    if drop or repair.is_of_a_node:
        return replace(repair, edit="removed", written=None), None
    now = network.calculus.lookup(repair.now) or 0
    label = speller.label(repair, now) if repair.new_label or not network.needs else None
    written = label or speller.vague()
    edit = "relabelled" if label else "vague" if written else "removed"
    return replace(repair, edit=edit, written=written, new_label=label), written


def _repaired(network: Network, changes: Mapping[int, Change]) -> Network:
    vocabulary, anything = network.vocabulary, network.calculus.universal
    assert vocabulary is not None
    relations = {
        index: (change and vocabulary.meaning(change)) or anything
        for index, change in changes.items()
        if not isinstance(change, Bound)
    }
    return network.relabelled(
        relations, {index: one if isinstance(one, Bound) else None for index, one in changes.items()}
    )


def _statements(network: Network, axis: Axis, file: str | None) -> Iterable[object]:
    """What one file's links say, whichever way round. Blank nodes have no lasting names, and a name from an
    IRI may get shorter when another goes.
    """
    names = network.nodes
    if network.vocabulary and network.vocabulary.only_read:
        names = ["" if name.startswith("_:") else name.replace("#", "/").rpartition("/")[2] for name in names]
    calculus, limits = network.calculus, dict[int, object]()
    converses = {relation: calculus.converse(relation) for relation in set(network.relations)}
    for index, relation in enumerate(network.relations):
        x, y, bound = names[network.sources[index]], names[network.targets[index]], network.bounds.get(index)
        if bound and bound.file == file:
            if id(bound) not in limits:
                limits[id(bound)] = bound.kind, axis.limits(bound)
            yield x, y, limits[id(bound)]
        is_own = file is None and network.ids[index] != DATE_LINK and network.labels.get(index) != "sameAs"
        if relation != calculus.universal and is_own:
            yield min((x, y, relation), (y, x, converses[relation]))


def _is_copy(old: Network, new: Network) -> bool:
    """The usual case, which is far quicker to confirm than by comparing statements."""
    return all(
        getattr(old, part) == getattr(new, part)
        for part in ("nodes", "sources", "targets", "relations", "bounds")
    )


def _recheck(
    expected: Sequence[Network], reread: Sequence[Network], axes: Sequence[Axis], file: str | None
) -> None:
    if len(expected) == len(reread) and all(map(_is_copy, expected, reread)):
        return
    axis_by_name = {network.name: axis for network, axis in zip(expected, axes)}
    said = [
        {
            one
            for network in networks
            for one in _statements(network, axis_by_name.get(network.name, axes[0]), file)
        }
        for networks in (expected, reread)
    ]
    if said[0] != said[1]:
        raise WrongAnswerError(_NOT_WRITTEN)


def _reread(document: NetworkDocument, data: bytes, options: ReadOptions) -> Sequence[Network]:
    # Fewer labels might fit another vocabulary.
    names = {network.vocabulary.name for network in document.problems if network.vocabulary}
    is_settled = options.labels or options.calculus or len(names) != 1
    again = replace(options, labels=options.labels if is_settled else names.pop())
    reread = document.format.read(Source(document.source.name, data), again)
    assert isinstance(reread, NetworkDocument)
    return reread.problems


class WriteBack:
    """Once it is made, each of the `repairs` says how. They are listed for each network of the file."""

    def __init__(
        self,
        document: NetworkDocument,
        repairs: Sequence[list[Repair]],
        options: ReadOptions,
        drop: bool = False,
    ) -> None:
        self._document, self._options = document, options
        self.changes: list[dict[int, Change]] = []  # to the file itself
        self._to_table: list[dict[int, Change]] = []
        spellers: dict[Vocabulary, Speller] = {}
        for network, listed in zip(document.problems, repairs):
            vocabulary = network.vocabulary
            assert vocabulary is not None
            if listed and vocabulary not in spellers:
                alike = (other for other in document.problems if other.vocabulary is vocabulary)
                spellers[vocabulary] = Speller(
                    vocabulary, (x for other in alike for x in other.labels.values())
                )
            self.changes.append({})
            self._to_table.append({})
            for at, repair in enumerate(listed):
                listed[at], change = _made(spellers[vocabulary], network, repair, drop)
                (self._to_table if repair.bound and repair.bound.file else self.changes)[-1][repair.index] = (
                    change
                )

    def _checked(self, changes: Changes, reread: Callable[[], Sequence[Network]], file: str | None) -> None:
        networks = self._document.problems
        expected, axes = list(map(_repaired, networks, changes)), list(map(axis_of, networks))
        if any(any(_statements(network, axis, file)) for network, axis in zip(expected, axes)):
            _recheck(expected, reread(), axes, file)

    def file(self) -> bytes:
        document = self._document
        if not any(self.changes):
            return document.source.data
        data = document.edited(self.changes)
        self._checked(self.changes, lambda: _reread(document, data, self._options), None)
        return data

    def table_of_nodes(self) -> bytes | None:
        """None if no repair is in it."""
        if not any(self._to_table) or (table := self._document.companion) is None:
            return None
        data, networks = (
            table.edited(self._to_table),
            [one.without_links() for one in self._document.problems],
        )
        for empty, network in zip(networks, self._document.problems):
            empty.nodes, empty.numbers, empty.mentions = network.nodes.copy(), network.numbers.copy(), {}
        table.read(Source(table.source.name, data), networks)
        self._checked(self._to_table, lambda: networks, table.source.name)
        return data
