"""From the triples of a Turtle text to networks."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pyoxigraph

from unknot.core.errors import quoted
from unknot.formats.document import ReadOptions
from unknot.formats.qualitative.common.labels import choose, interpret
from unknot.formats.qualitative.common.names import lookalikes
from unknot.formats.qualitative.edit.spans import (
    Changes,
    Edit,
    NetworkDocument,
    line_starts,
    splice,
    with_edits,
)
from unknot.formats.qualitative.turtle.left_out import SPACE, TIME, Rest
from unknot.formats.qualitative.turtle.places import Place, find_places, predicate_edits
from unknot.formats.source import Source
from unknot.qualitative.model.network import Mention, Network

_NAMESPACES = {"owltime": TIME, "geosparql": SPACE}
_PREDICATE = re.compile(
    rf"{re.escape(_NAMESPACES['owltime'])}(?P<owltime>interval\w+|before|after)"
    rf"|{re.escape(_NAMESPACES['geosparql'])}(?P<geosparql>rcc8\w+)"
)
_LABEL = "http://www.w3.org/2000/01/rdf-schema#label"
_MARKER = "urn:x-unknot-place:"

# subject, label, object -> everywhere that it is stated
_Triples = dict[tuple[str, str, str], list[Place]]


def _placed_triples(source: Source) -> Iterator[tuple[Any, str, Any, Place | None]]:
    """Put a numbered marker before each object, as one more object, and let the parser pair them up."""
    text = source.text
    # Types are many, and never links.
    places = [place for place in find_places(text) if text[place.verb.start : place.verb.end] != "a"]
    markers = (Edit(place.start, place.start, f"<{_MARKER}{k}>,") for k, place in enumerate(places))
    if _MARKER in source.text:
        raise source.error(f"names that start with {_MARKER} are reserved")
    waiting: dict[tuple[Any, str], Place] = {}
    try:
        for triple in pyoxigraph.parse(
            splice(source.text, markers), pyoxigraph.RdfFormat.TURTLE, base_iri="file:///"
        ):
            subject, predicate, term = triple.subject, triple.predicate.value, triple.object
            if isinstance(term, pyoxigraph.NamedNode) and (iri := term.value).startswith(_MARKER):
                waiting[subject, predicate] = places[int(iri[len(_MARKER) :])]
            else:
                yield subject, predicate, term, waiting.pop((subject, predicate), None)
    except SyntaxError as error:
        cause = re.sub(r"^Parser error [^:]*: ", "", error.msg)
        raise source.error(f"not valid Turtle: {cause[:200]}", error.lineno) from None


def _collect(source: Source) -> tuple[dict[str, _Triples], dict[str, str], Rest]:
    """Each scheme's triples, the label of each subject, and the other statements."""
    rest = Rest()
    schemes: dict[str, _Triples] = {}
    words: dict[str, str] = {}
    blanks: dict[Any, str] = {}

    def name(term: Any) -> str:
        is_named = isinstance(term, pyoxigraph.NamedNode)
        return str(term.value) if is_named else blanks.setdefault(term, f"_:b{len(blanks) + 1}")

    for subject, predicate, term, place in _placed_triples(source):
        if (match := _PREDICATE.fullmatch(predicate)) and (scheme := match.lastgroup):
            if place is None:
                raise source.error(f"{match[scheme]} must lead to a resource, not to {quoted(term)}")
            if source.text[place.start] == "(":
                line = source.text.count("\n", 0, place.start) + 1
                raise source.error(
                    f"{match[scheme]} leads to a list: put commas between its items instead", line
                )
            key = (name(subject), match[scheme], name(term))
            schemes.setdefault(scheme, {}).setdefault(key, []).append(place)
        elif predicate == _LABEL and isinstance(term, pyoxigraph.Literal):
            node, is_english = name(subject), (term.language or "en").startswith("en")
            words[node] = term.value if is_english else words.get(node, term.value)
        else:
            rest.note(subject.value, predicate, term)
    return schemes, words, rest


def _short_names(triples: _Triples) -> dict[str, str]:
    """A node goes by the last part of its IRI, unless another ends the same."""
    distinct = dict.fromkeys([iri for x, _, y in triples for iri in (x, y)])
    iris = {iri: iri.replace("#", "/").rpartition("/")[2] for iri in distinct}
    uses = Counter(iris.values())
    return {iri: local if local and uses[local] == 1 else iri for iri, local in iris.items()}


def _with_extent(triples: _Triples) -> set[str]:
    """The properties `interval...` are those of proper intervals."""
    return {iri for x, label, y in triples if label.startswith("interval") for iri in (x, y)}


def _network(
    name: str, triples: _Triples, short: dict[str, str], words: dict[str, str], starts: list[int]
) -> Network:
    network = Network(name=name)
    for (x, label, y), places in triples.items():
        line = bisect_right(starts, places[0].start)
        network.add(short[x], 0, short[y], id=f"{short[x]} {label} {short[y]}", line=line, label=label)
    network.mentions = {short[iri]: Mention(words[iri]) for iri in short if iri in words}
    return network


def _respelt(predicate: str, old: str, new: str, namespace: str) -> str:
    """Keep the file's prefix."""
    head, found, tail = predicate.rpartition(old)
    return head + new + tail if found else f"<{namespace}{new}>"


def read(source: Source, options: ReadOptions) -> NetworkDocument:
    schemes, words, rest = _collect(source)
    with_extent = _with_extent(schemes.get("owltime", {}))
    warnings = list(rest.left_out(source.name, with_extent))
    if not schemes:
        unread = "".join(f"; {note.removeprefix(f'{source.name}: ')}" for note in warnings[:3])
        raise source.error(f"found no OWL-Time interval relation and no GeoSPARQL RCC8 relation{unread}")
    starts, networks = line_starts(source.text), []
    for scheme, triples in schemes.items():
        short = _short_names(triples)
        networks.append(_network(source.stem if len(schemes) == 1 else scheme, triples, short, words, starts))
        # Options describe one calculus, and in a file with both they are taken to mean time.
        own = (
            options
            if scheme == "owltime" or len(schemes) == 1
            else replace(options, labels=None, calculus=None)
        )
        vocabulary = choose(networks[-1:], [scheme], own)
        if vocabulary.for_instants:
            proper = (with_extent | rest.proper_intervals) - rest.instants
            others = (name for iri, name in short.items() if iri not in proper)
            vocabulary = replace(vocabulary, instants=frozenset(others))
        interpret(networks[-1:], vocabulary)
        warnings += lookalikes(source.name, networks[-1].nodes)

    def edited(changes: Changes) -> bytes:
        text, predicates = source.text, dict[Place, str | None]()
        for (scheme, triples), changed in zip(schemes.items(), changes):
            listed = list(triples.items())
            for index, new in changed.items():
                (_, old, _), places = listed[index]
                for place in places:
                    written = text[place.verb.start : place.verb.end]
                    predicates[place] = new and _respelt(written, old, new, _NAMESPACES[scheme])
        return with_edits(source, predicate_edits(text, predicates))

    return NetworkDocument(source, problems=networks, warnings=warnings, edited=edited)
