"""From statements to a network of time and one of space."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import chain, compress

from unknot.formats.document import ReadOptions
from unknot.formats.qualitative.common.labels import choose, interpret
from unknot.formats.qualitative.rdf.statements import INSTANT, Statement, Statements
from unknot.formats.qualitative.rdf.terms import DURATIONS, OF_ANY_ENTITY, POSITIONS, SAME_AS
from unknot.qualitative.model.bounds import Bound, Needs
from unknot.qualitative.model.network import LinkRow, Mention, Network

_OF_ONE_NODE = {INSTANT, *POSITIONS, *DURATIONS}
_TO_AN_INSTANT = ("hasBeginning", "hasEnd", "inside")
_NO_EXTENT = Bound("duration", 0, 0, INSTANT)
Ends = Sequence[tuple[str, str]]


def ends_of(statement: Statement) -> tuple[str, str]:
    """As its standard property has them."""
    subject, meaning, term, _ = statement
    if meaning.label in _OF_ONE_NODE:
        return subject, subject
    return (term, subject) if meaning.is_inverse else (subject, term)


def _local(iri: str) -> str:
    return iri.replace("#", "/").rpartition("/")[2]


def _with_aliases(own: Sequence[Statement], aliases: Iterable[Statement]) -> list[Statement]:
    """Add the `sameAs` that lead to these statements' nodes, but none that only repeats a node's name."""
    around: dict[str, list[Statement]] = {}
    for statement in aliases:
        for node in ends_of(statement):
            around.setdefault(node, []).append(statement)
    nodes = dict.fromkeys(node for statement in own for node in ends_of(statement)) if around else {}
    taken, pending, found = set(map(_local, nodes)), list(nodes), dict[Statement, None]()
    for node in pending:
        for statement in around.get(node, ()):
            (other,) = set(ends_of(statement)) - {node} or {node}
            if other in nodes or len(around[other]) > 1 or _local(other) not in taken:
                found[statement] = None
                if other not in nodes:
                    nodes[other] = None
                    pending.append(other)
    return [*own, *found]


def by_scheme(statements: Statements) -> tuple[dict[str, list[Statement]], list[Statement]]:
    """Each network's statements, and the relations of points and lines, which are in none."""
    schemes, thin = dict[str, list[Statement]](), []
    for statement in statements.stated:
        if statement.meaning.scheme == "geosparql" and any(map(statements.is_no_region, ends_of(statement))):
            thin.append(statement)
        else:
            schemes.setdefault(statement.meaning.scheme, []).append(statement)
    aliases = schemes.pop("both", [])
    if aliases and not schemes and not thin:  # a file that only aligns others
        return {"owltime": aliases}, thin
    return {scheme: _with_aliases(own, aliases) for scheme, own in schemes.items()}, thin


def _names(statements: Sequence[Statement], ends: Ends) -> dict[str, str]:
    """A node goes by the last part of its IRI, unless another ends the same. A blank one goes by what leads
    to it, or else by a number.
    """
    names, uses = dict[str, str](), Counter[str]()
    # Names that only `sameAs` brings in must not cost the others their short ones.
    for listed in (compress(ends, (one.meaning.label != SAME_AS for one in statements)), ends):
        nodes = dict.fromkeys(chain.from_iterable(listed))
        iris = {iri: _local(iri) for iri in nodes if iri not in names and iri[:2] != "_:"}
        uses.update(iris.values())
        names |= {iri: local if local and uses[local] == 1 else iri for iri, local in iris.items()}
    with_blanks = statements if len(names) < len(nodes) else ()
    for statement in sorted(with_blanks, key=lambda one: one.meaning.label not in _TO_AN_INSTANT):
        label, (x, y) = statement.meaning.label, ends_of(statement)
        for node in (node for node in (x, y) if node not in names):
            stem = (
                f"{names[x].removeprefix('_:')}.{label.removeprefix('has').lower()}"
                if node != x and label in _TO_AN_INSTANT
                else "b"
            )
            uses[f"_:{stem}"] += 1
            names[node] = f"_:{stem}{uses[f'_:{stem}'] if stem == 'b' or uses[f'_:{stem}'] > 1 else ''}"
    return names


def _mere_holders(statements: Sequence[Statement]) -> Collection[str]:
    """Blank nodes that only carry a date. Giving that up costs the same as their link, and loses less."""
    labels: dict[str, list[str]] = {}
    for statement in statements:
        for node in set(ends_of(statement)):
            if node[:2] == "_:" and statement.meaning.label != INSTANT:
                labels.setdefault(node, []).append(statement.meaning.label)
    return {node for node, own in labels.items() if len(own) == 2 and not set(own).isdisjoint(POSITIONS)}


def _add_time(
    network: Network, found: Statements, own: Sequence[Statement], ends: Ends, names: dict[str, str]
) -> set[str]:
    """Give the links their bounds and needs. Return the nodes that are not known to be proper intervals."""
    instants, proper, extent = set[str](), set(found.proper), Needs.EXTENT
    holders = _mere_holders(own) if found.values else ()
    for index, (statement, (x, y)) in enumerate(zip(own, ends)):
        if (label := statement.meaning.label).startswith("interval"):
            network.needs[index] = extent
            proper.update((x, y))
        elif label in _TO_AN_INSTANT:
            network.needs[index], network.hard[index] = Needs.INSTANT_TARGET, y in holders
            instants.add(y)
        elif label == INSTANT:
            # A repair changes no type, unless two contradict each other.
            network.bounds[index], network.hard[index] = _NO_EXTENT, x not in found.proper
            instants.add(x)
        elif value := found.values.get(statement):
            network.bounds[index] = Bound("start" if label in POSITIONS else "duration", value, value, label)
            if label in POSITIONS:
                network.needs[index] = Needs.INSTANT_SOURCE
                instants.add(x)
    network.has_extent = {name: node in found.proper for node, name in names.items()}
    return {
        name
        for node, name in names.items()
        if node not in proper or (node in instants and node not in found.proper)
    }


def network_of(
    name: str, scheme: str, found: Statements, own: Sequence[Statement], options: ReadOptions
) -> Network:
    """Link k is statement k."""
    network, ends = Network(name=name), list(map(ends_of, own))
    names, verbs = _names(own, ends), {iri: _local(iri) for iri in {one.predicate for one in own}}
    rows: list[LinkRow] = []
    for statement, (x, y) in zip(own, ends):
        subject, (_, label, _), term, predicate = statement
        id = f"{names[subject]} {verbs[predicate]} {names.get(term, term)}"
        if label == INSTANT or (term[:2] == "_:" and label in DURATIONS):
            id = f"{names[x]} {'a Instant' if label == INSTANT else verbs[predicate]}"
        line = found.graph.line(found.stated[statement][0])
        rows.append(
            (names[x], names[y], 1, False, id, line, "" if label in _OF_ONE_NODE else label, "", None)
        )
    network.add_rows(rows)
    network.mentions = {names[node]: Mention(found.words[node]) for node in names if node in found.words}
    labels, extra = (
        network.labels,
        {SAME_AS: "equals", **OF_ANY_ENTITY} if scheme == "owltime" else {SAME_AS: "EQ"},
    )
    network.labels = {index: label for index, label in labels.items() if label not in extra}
    vocabulary = choose([network], [scheme], options)
    network.labels, calculus = labels, vocabulary.calculus
    if calculus.name in ("allen", "rcc8"):
        meanings = {label: calculus.parse(relations) for label, relations in extra.items()}
        vocabulary = replace(vocabulary, labels=meanings | dict(vocabulary.labels), only_read=tuple(extra))
    elif not extra.keys().isdisjoint(labels.values()) or len(labels) < len(network):
        choose([network], [scheme], options)  # it names a label that this calculus lacks
    if calculus.name == "allen":
        vocabulary = replace(vocabulary, instants=frozenset(_add_time(network, found, own, ends, names)))
    interpret([network], vocabulary)
    return network
