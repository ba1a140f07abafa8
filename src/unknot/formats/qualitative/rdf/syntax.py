"""From a file in any syntax to its quads. In Turtle each comes with its place in the text."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import pyoxigraph
from pyoxigraph import RdfFormat

from unknot.formats.qualitative.common.markup import DECLARED_ENCODING
from unknot.formats.qualitative.edit.spans import Edit, line_starts, splice
from unknot.formats.qualitative.rdf.places import MAX_DEPTH, MAX_PREFIX, Place, find_places
from unknot.formats.source import Source

SYNTAXES = {
    ".ttl": RdfFormat.TURTLE,
    ".nt": RdfFormat.N_TRIPLES,
    ".nq": RdfFormat.N_QUADS,
    ".trig": RdfFormat.TRIG,
    ".n3": RdfFormat.N3,
    ".rdf": RdfFormat.RDF_XML,
    ".owl": RdfFormat.RDF_XML,
    ".jsonld": RdfFormat.JSON_LD,
}
BASE = "file:///"
_MARKER = "urn:x-unknot-place:"
_LIKE_A_VALUE = re.compile(r"""["']*+\s*-?[\dP]""")
_ENTITY = re.compile(r"""<!ENTITY\s+(?:%\s*)?(\S+)\s+("[^"]*"|'[^']*'|\S+)""")
_JSON_MARK = re.compile(r'"(?:[^"\\]++|\\.)*+"?|([\[\]{}])')


class Stated(NamedTuple):
    quad: Any
    place: Place | None


def _syntax_of(source: Source, named: str | None) -> Any:
    """`.owl` and `.rdf` are used for any syntax."""
    known = {"trig": ".trig", "nquads": ".nq", "n3": ".n3"}.get(
        (named or "").lower().replace("-", ""), source.suffix
    )
    if known in (".trig", ".nq", ".n3"):
        return SYNTAXES[known]
    if re.match(r"""\s*(?:\{|\[\s*[{\]]\s*["\]}]?\s*(?:$|[@"\w]))""", source.head) and known != ".ttl":
        return RdfFormat.JSON_LD
    is_xml = re.match(r"\s*<(?:[?!]|[\w.:-]+\s)", source.head)
    return RdfFormat.RDF_XML if is_xml else RdfFormat.TURTLE


def _in_unicode(source: Source) -> Source:
    """The parser takes only UTF-8."""
    if re.search(r"<Ontology\s[^>]*ontologyIRI", source.head):
        raise source.error("this is OWL/XML, which is no syntax of RDF: save it as RDF/XML or Turtle")
    if not (declared := DECLARED_ENCODING.match(source.data)):
        return source
    try:
        text = source.data[declared.end() :].decode(declared[1].decode())
    except (LookupError, ValueError) as error:
        raise source.error(f"cannot read this XML's encoding: {error}", 1) from None
    return Source(source.name, b'<?xml version="1.0" encoding="UTF-8"' + text.encode())


class Graph:
    def __init__(self, source: Source, named: str | None) -> None:
        self.syntax = _syntax_of(source, named)
        self.source = _in_unicode(source) if self.syntax == RdfFormat.RDF_XML else source
        self.prefixes: dict[str, str] = {}

    @property
    def is_turtle(self) -> bool:
        return bool(self.syntax == RdfFormat.TURTLE)

    @cached_property
    def _starts(self) -> list[int]:
        return line_starts(self.source.text)

    def line(self, stated: Stated) -> int | None:
        return None if stated.place is None else bisect_right(self._starts, stated.place.start)

    def line_near(self, stated: Stated) -> int | None:
        """For a message. Where the syntax gives no place, that of the object's first mention."""
        at = self.source.text.find(stated.quad.object.value) if stated.place is None else stated.place.start
        return None if at < 0 else bisect_right(self._starts, at)

    def _refuse_what_would_not_fit(self) -> None:
        text, depth, sizes = self.source.text, 0, dict[str, int]()
        for entity in _ENTITY.finditer(text if self.syntax == RdfFormat.RDF_XML else ""):
            inner = re.findall(r"&([^;&\s]+);", entity[2][:MAX_PREFIX])
            sizes[entity[1]] = size = len(entity[2]) + sum(sizes.get(name, 0) for name in inner)
            if size > MAX_PREFIX or entity[2][0] not in "\"'":
                cause = f"an entity must stand for a text of up to {MAX_PREFIX:,} characters"
                raise self.source.error(cause, bisect_right(self._starts, entity.start()))
        for mark in _JSON_MARK.finditer(text if self.syntax == RdfFormat.JSON_LD else ""):
            if mark[1] and (depth := depth + (1 if mark[1] in "[{" else -1)) > MAX_DEPTH:
                raise self.source.error(
                    f"the limit is {MAX_DEPTH} levels of brackets", bisect_right(self._starts, mark.start())
                )
        if self.syntax in (RdfFormat.TRIG, RdfFormat.N3, RdfFormat.N_QUADS):
            for _ in find_places(text):  # it keeps the limits
                pass

    def _parsed(self, text: str) -> Iterator[Any]:
        try:
            parser = pyoxigraph.parse(text, self.syntax, base_iri=BASE)
            yield from parser
            self.prefixes = parser.prefixes
        except SyntaxError as error:
            cause = re.sub(r"^Parser error [^:]*: ", "", error.msg)
            if "LoadDocumentCallback" in cause:
                cause = "its @context is an address, and nothing is fetched: put the context into the file"
            raise self.source.error(f"not valid {self.syntax.name}: {cause[:200]}", error.lineno) from None

    def quads(self) -> Iterator[Stated]:
        """In Turtle, a numbered marker goes before each object, as one more, and the parser pairs them up."""
        text = self.source.text
        if not self.is_turtle:
            self._refuse_what_would_not_fit()
            yield from (Stated(quad, None) for quad in self._parsed(text))
            return
        if _MARKER in text:
            raise self.source.error(f"names that start with {_MARKER} are reserved")
        places = [
            place
            for place in find_places(text)
            if (_LIKE_A_VALUE.match(text, place.start) if place.kind == "literal" else _may_link(text, place))
        ]
        waiting: dict[tuple[Any, Any], Place] = {}
        for quad in self._parsed(
            splice(text, (Edit(one.start, one.start, f"<{_MARKER}{k}>,") for k, one in enumerate(places)))
        ):
            term, key = quad.object, (quad.subject, quad.predicate)
            if isinstance(term, pyoxigraph.NamedNode) and (iri := term.value).startswith(_MARKER):
                waiting[key] = places[int(iri[len(_MARKER) :])]
            else:
                yield Stated(quad, waiting.pop(key, None))


def _may_link(text: str, place: Place) -> bool:
    """Types are many, and only that of an instant is a fact."""
    return text[place.verb.start : place.verb.end] != "a" or "Instant" in text[place.start : place.end]
