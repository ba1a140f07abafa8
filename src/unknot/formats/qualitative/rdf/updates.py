"""A repair as quads to delete and to insert, written as a SPARQL Update or as the whole graph again."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pyoxigraph

from unknot.core.errors import InputError
from unknot.formats.qualitative.rdf.statements import Statements
from unknot.formats.qualitative.rdf.syntax import BASE

Replacements = Mapping[Any, Any | None]  # for each quad, the one in its place


def _blanks(quad: Any) -> list[Any]:
    return [
        term
        for term in (quad.subject, quad.object, quad.graph_name)
        if isinstance(term, pyoxigraph.BlankNode)
    ]


def _block(quads: Iterable[Any], variables: Mapping[Any, str]) -> str:
    lines = []
    for quad in quads:
        subject, predicate, term, graph = (variables.get(one) or str(one) for one in quad)
        triple = f"{subject} {predicate} {term} ."
        lines.append(
            triple
            if isinstance(quad.graph_name, pyoxigraph.DefaultGraph)
            else f"GRAPH {graph} {{ {triple} }}"
        )
    return "{\n" + "".join(f"  {line}\n" for line in lines) + "}"


def _groups(changed: Sequence[Any], quads: Sequence[Any]) -> Iterable[tuple[list[Any], list[Any]]]:
    """Changed quads whose blank nodes hang together, each group with all that is said of those nodes."""
    around: dict[Any, list[Any]] = {}
    for quad in quads:
        for blank in _blanks(quad):
            around.setdefault(blank, []).append(quad)
    left = dict.fromkeys(changed)
    while left:
        pending = [next(iter(left))]
        group = dict.fromkeys(pending)
        for quad in pending:
            new = [one for blank in _blanks(quad) for one in around.pop(blank, ()) if one not in group]
            group.update(dict.fromkeys(new))
            pending += new
        yield [quad for quad in group if left.pop(quad, True) is None], list(group)


def sparql_update(found: Statements, replacements: Replacements) -> bytes:
    """A store has its own names for blank nodes, so a pattern finds them. It must fit in just one way."""
    plain = [quad for quad in replacements if not _blanks(quad)]
    new = [replacements[quad] for quad in plain if replacements[quad] is not None]
    operations = [
        f"{verb} DATA {_block(quads, {})}" for verb, quads in (("DELETE", plain), ("INSERT", new)) if quads
    ]
    changed, quads, store = (
        [quad for quad in replacements if _blanks(quad)],
        [one.quad for one in found.quads],
        pyoxigraph.Store(),
    )
    store.extend(quad for quad in quads if changed and _blanks(quad))
    for own, pattern in _groups(changed, quads):
        variables = {
            blank: f"?b{k}"
            for k, blank in enumerate(dict.fromkeys(b for quad in pattern for b in _blanks(quad)), 1)
        }
        where = (
            _block(pattern, variables)[:-1]
            + f"  FILTER({' && '.join(f'isBlank({one})' for one in variables.values())})\n}}"
        )
        matches: Any = store.query(f"SELECT * WHERE {where} LIMIT 2")
        if len(list(matches)) != 1:
            raise InputError(
                f"an update cannot tell a blank node with {own[0].predicate} from its like: name it",
                found.graph.source.name,
            )
        new = [replacements[quad] for quad in own if replacements[quad] is not None]
        operations.append(
            f"DELETE {_block(own, variables)}\n"
            + f"INSERT {_block(new, variables)}\n" * bool(new)
            + f"WHERE {where}"
        )
    return (" ;\n".join(operations) + "\n" if operations else "# Nothing needs a repair.\n").encode()


def serialised(found: Statements, replacements: Replacements, syntax: Any) -> bytes:
    quads = [new for one in found.quads if (new := replacements.get(one.quad, one.quad)) is not None]
    try:
        is_relative = any(str(term).startswith(f"<{BASE}") for quad in quads for term in quad)
        data = pyoxigraph.serialize(
            quads, format=syntax, prefixes=found.graph.prefixes, base_iri=BASE if is_relative else None
        )
    except (ValueError, OSError) as error:
        raise InputError(
            f"this graph cannot be written as {syntax.name}: {error}", found.graph.source.name
        ) from None
    assert data is not None
    return data
