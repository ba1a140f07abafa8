"""An RDF file's networks, and how their repairs go back into it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

import pyoxigraph

from unknot.formats.document import ReadOptions
from unknot.formats.qualitative.common.names import listed, lookalikes
from unknot.formats.qualitative.edit.spans import Change, Changes, Edit, NetworkDocument, with_edits
from unknot.formats.qualitative.rdf.networks import by_scheme, ends_of, network_of
from unknot.formats.qualitative.rdf.places import Place, predicate_edits
from unknot.formats.qualitative.rdf.statements import Statement, Statements
from unknot.formats.qualitative.rdf.syntax import SYNTAXES, Graph, Stated
from unknot.formats.qualitative.rdf.terms import DURATIONS, SPACE, TIME, unread_notes
from unknot.formats.qualitative.rdf.updates import Replacements, serialised, sparql_update
from unknot.formats.source import Source
from unknot.qualitative.model.bounds import Bound
from unknot.qualitative.model.network import Network
from unknot.qualitative.model.values import DAY, Date, Length, number_text

_NAMESPACES = {"allen": TIME, "point": TIME, "rcc8": SPACE}
_QUOTED = re.compile(r"""(["']+)[^"']*""")


class _Revision(NamedTuple):
    """A new predicate or a new literal. With neither, the triple goes."""

    stated: Stated
    statement: Statement
    predicate: str | None = None
    literal: str | None = None


def _lexical(bound: Bound) -> str:
    if isinstance(value := bound.least, Date):
        return str(value)
    assert isinstance(value, Length | int | Fraction)
    days, seconds = divmod(value.seconds if isinstance(value, Length) else value * DAY, DAY)
    return f"P{days}D" + f"T{number_text(seconds)}S" * bool(seconds)


def _revision(network: Network, statement: Statement, stated: Stated, change: Change) -> _Revision:
    if isinstance(change, Bound):
        return _Revision(stated, statement, literal=_lexical(change))
    if change and statement.meaning.is_inverse:
        vocabulary, calculus = network.vocabulary, network.calculus
        assert vocabulary is not None
        relation = calculus.converse(vocabulary.meaning(change) or 0)
        change = vocabulary.writable_like(change).get(relation) or vocabulary.writable[relation]
    return _Revision(stated, statement, change and _NAMESPACES[network.calculus.name] + change)


class _Editor:
    def __init__(
        self, found: Statements, networks: Sequence[Network], statements: Sequence[Sequence[Statement]]
    ) -> None:
        self._found, self._networks, self._statements = found, networks, statements

    def _revisions(self, changes: Changes) -> Iterator[_Revision]:
        for network, own, changed in zip(self._networks, self._statements, changes):
            for index, change in changed.items():
                yield from (
                    _revision(network, own[index], stated, change)
                    for stated in self._found.stated[own[index]]
                )

    def _replacements(self, changes: Changes) -> Replacements:
        replacements = {}
        for (quad, _), _, predicate, literal in self._revisions(changes):
            term = (
                quad.object if literal is None else pyoxigraph.Literal(literal, datatype=quad.object.datatype)
            )
            new = pyoxigraph.Quad(
                quad.subject,
                pyoxigraph.NamedNode(predicate) if predicate else quad.predicate,
                term,
                quad.graph_name,
            )
            replacements[quad] = new if predicate or literal else None
        return replacements

    def _in_place(self, changes: Changes) -> bytes:
        source, predicates, literals, owned = (
            self._found.graph.source,
            dict[Place, str | None](),
            [],
            set[Place](),
        )
        for (_, place), statement, predicate, literal in self._revisions(changes):
            if place is None:
                raise source.error(f"cannot find where {statement.meaning.label} is stated: write a .ru file")
            if literal and (old := _QUOTED.match(source.text, place.start)):
                literals.append(Edit(*old.span(), old[1] + literal))
                continue
            predicates[place] = predicate and self._respelt(
                source.text[place.verb.start : place.verb.end], statement, predicate
            )
            owned.update([place] * (statement.meaning.label in DURATIONS))
        return with_edits(source, [*literals, *predicate_edits(source.text, predicates, owned)])

    def _respelt(self, written: str, statement: Statement, predicate: str) -> str:
        """Keep the file's prefix."""
        namespace, old = predicate.partition("#")[0] + "#", statement.predicate.partition("#")[2]
        head, found, tail = (
            written.rpartition(old) if statement.predicate.startswith(namespace) else ("", "", "")
        )
        if (
            not found
            and (prefix := {iri: name for name, iri in self._found.graph.prefixes.items()}.get(namespace))
            is not None
        ):
            head, found = f"{prefix}:", ":"
        return head + predicate.removeprefix(namespace) + tail if found else f"<{predicate}>"

    def written_as(self, syntax: Any, changes: Changes) -> bytes:
        return serialised(self._found, self._replacements(changes), syntax)

    def update(self, changes: Changes) -> bytes:
        return sparql_update(self._found, self._replacements(changes))

    def edited(self, changes: Changes) -> bytes:
        graph = self._found.graph
        return self._in_place(changes) if graph.is_turtle else self.written_as(graph.syntax, changes)


def read(source: Source, options: ReadOptions) -> NetworkDocument:
    found = Statements(graph := Graph(source, options.format))
    (schemes, thin), warnings = by_scheme(found), unread_notes(source.name, found.unread)
    if thin:
        named = listed(
            " ".join((x.rpartition("/")[2], one.meaning.label, y.rpartition("/")[2]))
            for one in thin
            for x, y in [ends_of(one)]
        )
        warnings.insert(
            0,
            f"{source.name}: {len(thin)} relations of points or lines were not read: {named}",
        )
    if not schemes:
        unread = "".join(f"; {note.removeprefix(f'{source.name}: ')}" for note in warnings[:3])
        if not thin:
            raise source.error(f"found no OWL-Time relation or date, and no GeoSPARQL relation{unread}")
        schemes = {"geosparql": []}
    networks = []
    for scheme, own in schemes.items():
        # Options describe one calculus, and in a file with both they are taken to mean time.
        fitting = (
            options
            if scheme == "owltime" or len(schemes) == 1
            else replace(options, labels=None, calculus=None)
        )
        networks.append(network_of(source.stem if len(schemes) == 1 else scheme, scheme, found, own, fitting))
        warnings += lookalikes(source.name, networks[-1].nodes)
    editor = _Editor(found, networks, list(schemes.values()))
    own_syntaxes = (graph.syntax, SYNTAXES.get(source.suffix))
    others = {
        suffix: partial(editor.written_as, syntax)
        for suffix, syntax in SYNTAXES.items()
        if syntax not in own_syntaxes
    }
    return NetworkDocument(
        source,
        problems=networks,
        warnings=warnings,
        edited=editor.edited,
        rewritten={".ru": editor.update, **others},
    )
