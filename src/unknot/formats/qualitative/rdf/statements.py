"""Sorting a graph's quads into statements about time or space, and what is known of their nodes."""

import re
import sys
from collections import Counter
from fractions import Fraction
from typing import Any, NamedTuple

import pyoxigraph

from unknot.core.errors import quoted
from unknot.formats.qualitative.rdf.syntax import Graph, Stated
from unknot.formats.qualitative.rdf.terms import (
    DECLARATIONS,
    DURATIONS,
    POSITIONS,
    RDFS,
    SPACE,
    TIME,
    TYPE,
    Definitions,
    Meaning,
    unread_name,
)
from unknot.qualitative.model.values import Date, Length, exact, parse_date, parse_length

INSTANT = "Instant"
_OF_LITERALS = {*POSITIONS, DURATIONS[0]}
_OF_VALUES = {*POSITIONS, *DURATIONS}
_PROPER = (TIME + "ProperInterval", TIME + "DateTimeInterval")
_THIN = r"(?:Multi)?(?:Point|Line|LineString|LinearRing|Curve)"
_THIN_CLASS = re.compile(
    rf"http://www\.opengis\.net/ont/(?:sf|gml)#{_THIN}|http://www\.w3\.org/2003/01/geo/wgs84_pos#Point"
)
_THIN_LITERAL = re.compile(
    rf"""\s*(?:<[^<>\s]*>\s*)?{_THIN}\b|\s*<(?:\w+:)?{_THIN}\b|.{{0,200}}"type"\s*:\s*"{_THIN}\"""",
    re.IGNORECASE | re.DOTALL,
)
_GEOMETRIES = {SPACE + name for name in ("hasGeometry", "hasDefaultGeometry", "defaultGeometry")}
_SHAPES = {SPACE + name for name in ("asWKT", "asGML", "asGeoJSON", "asKML")}
_UNITS = {"Millenium": "1000y", "Millennium": "1000y", "Century": "100y", "Decade": "10y"}
_COUNTS = {TIME + name for name in ("years", "months", "weeks", "days", "hours", "minutes", "seconds")}
_OF_A_DURATION = {*_COUNTS, TIME + "numericDuration", TIME + "unitType"}


class Statement(NamedTuple):
    """One distinct triple, by what it means. A node is an IRI, or `_:` and a blank node's label."""

    subject: str
    meaning: Meaning
    object: str  # a node, or a literal's text
    predicate: str


def node_of(term: Any) -> str:
    """Interned, as a node is named again in each of its statements."""
    name = str(getattr(term, "value", term))
    return sys.intern(f"_:{name}" if type(term) is pyoxigraph.BlankNode else name)


class Statements:
    def __init__(self, graph: Graph) -> None:
        self.graph, self.quads = graph, list(graph.quads())
        self.stated: dict[Statement, list[Stated]] = {}  # with everywhere that each is stated
        self.values: dict[Statement, Date | Length] = {}
        self.words, self.proper, self.unread = dict[str, str](), set[str](), Counter[str]()
        self._thin, self._geometries = set[str](), dict[str, set[str]]()
        self._durations: dict[str, list[Any]] = {}
        self._definitions = Definitions(
            one.quad for one in self.quads if one.quad.predicate.value in DECLARATIONS
        )
        self._classes: dict[str, set[str]] = {}
        for stated in self.quads:
            self._sort(stated)
        self._read_values()

    def _sort(self, stated: Stated) -> None:
        quad = stated.quad
        predicate, subject, term = sys.intern(quad.predicate.value), node_of(quad.subject), quad.object
        if meanings := self._definitions.meanings(predicate):
            is_plain = type(term) is pyoxigraph.NamedNode and (
                not stated.place or stated.place.kind == "term"
            )
            for meaning in meanings:
                if not is_plain or meaning.label in _OF_LITERALS:
                    self._check(stated, meaning)
                self.stated.setdefault(Statement(subject, meaning, node_of(term), predicate), []).append(
                    stated
                )
        elif predicate == TYPE:
            self._note_class(stated, subject, node_of(term))
        elif predicate == RDFS + "label" and isinstance(term, pyoxigraph.Literal):
            is_english = (term.language or "en").startswith("en")
            self.words[subject] = term.value if is_english else self.words.get(subject, term.value)
        elif predicate in _OF_A_DURATION:
            self._durations.setdefault(subject, []).append(quad)
        elif predicate not in DECLARATIONS and (name := unread_name(predicate, node_of(term))):
            self.unread[name] += 1
            if predicate in _GEOMETRIES:
                self._geometries.setdefault(subject, set()).add(node_of(term))
            elif (predicate in _SHAPES and _THIN_LITERAL.match(node_of(term))) or (
                name == "dimension" and node_of(term) in ("0", "1")
            ):
                self._thin.add(subject)

    def _check(self, stated: Stated, meaning: Meaning) -> None:
        graph, term, label = self.graph, stated.quad.object, meaning.label
        takes_literal = label in _OF_LITERALS
        if stated.place and graph.source.text[stated.place.start] == "(":
            raise graph.source.error(
                f"{label} leads to a list: put commas between its items instead", graph.line(stated)
            )
        is_literal = isinstance(term, pyoxigraph.Literal)
        if isinstance(term, pyoxigraph.Triple) or (
            is_literal != takes_literal and label not in (*DURATIONS[1:], "sameAs")
        ):
            wanted = "a literal" if takes_literal else "a resource"
            raise graph.source.error(
                f"{label} must lead to {wanted}, not to {quoted(term)}", graph.line_near(stated)
            )

    def _note_class(self, stated: Stated, subject: str, kind: str) -> None:
        if kind not in self._classes:
            self._classes[kind] = {upper for upper, _ in self._definitions.above(kind)}
        classes = self._classes[kind]
        if TIME + INSTANT in classes:
            self.stated.setdefault(Statement(subject, Meaning("owltime", INSTANT), "", TYPE), []).append(
                stated
            )
        if not classes.isdisjoint(_PROPER):
            self.proper.add(subject)
        if any(map(_THIN_CLASS.fullmatch, classes)):
            self._thin.add(subject)

    def is_no_region(self, node: str) -> bool:
        """Whether it is known to be a point or a line."""
        own = self._geometries.get(node)
        return node in self._thin or bool(own and own <= self._thin)

    def _described(self, node: str) -> Length | None:
        """The length that a Duration or a DurationDescription gives."""
        given = {
            quad.predicate.value.removeprefix(TIME): node_of(quad.object)
            for quad in self._durations.get(node, ())
        }
        if "numericDuration" in given:
            unit = given.get("unitType", "").removeprefix(TIME + "unit")
            terms = [(given["numericDuration"], _UNITS.get(unit, f"1 {unit}"))]
        else:
            terms = [(count, f"1 {unit}") for unit, count in given.items() if unit != "unitType"]
        total = [Fraction()] * 3
        for count, unit in terms:
            if not (one := parse_length(unit)) or not re.fullmatch(
                r"\+?\d{0,30}\.?\d{1,30}(?:[eE][+-]?\d)?", count
            ):
                return None
            total = [
                sum_ + Fraction(count) * part
                for sum_, part in zip(total, (one.seconds, one.weeks, one.months))
            ]
        return Length(*map(exact, total)) if terms else None

    def _read_values(self) -> None:
        used = set[str]()
        for statement in [one for one in self.stated if one.meaning.label in _OF_VALUES]:
            label, text, stated = statement.meaning.label, statement.object.strip(), self.stated[statement][0]
            if label in POSITIONS:
                value: Date | Length | None = parse_date(text)
            elif isinstance(stated.quad.object, pyoxigraph.Literal):
                value = parse_length(text) if text[:1] == "P" else None
            elif (value := self._described(text)) is None:
                self.unread[label] += 1
                del self.stated[statement]
                continue
            if value is None:
                example = "2020-12-01T07:00:00Z or 2020-12-01" if label in POSITIONS else "P1DT12H"
                raise self.graph.source.error(
                    f"{label} needs a value such as {example}, not {quoted(text)}",
                    self.graph.line_near(stated),
                )
            self.values[statement] = value
            used.add(text)
        unused = (quad for node, quads in self._durations.items() if node not in used for quad in quads)
        self.unread.update(quad.predicate.value.removeprefix(TIME) for quad in unused)
