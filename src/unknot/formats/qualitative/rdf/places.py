"""Where each triple stands in a Turtle text, which RDF parsers do not say, and how to edit it there.

This scanner knows only punctuation. What the terms mean is left to the real parser.
"""

import re
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass, field

from unknot.core.errors import InputError
from unknot.formats.qualitative.edit.spans import Edit, removal

MAX_DEPTH = 200
# A longer prefix or base would be copied into every name that uses it.
MAX_PREFIX = 2000
# What follows each opening bracket.
_OPENED = {"[": "verb", "{|": "verb", "(": "item", "<<": "item"}

_TOKEN = re.compile(
    r"""(?P<comment>\#[^\r\n]*+)
    |(?P<literal>\"\"\"(?:[^"\\]++|\\.|"(?!""))*+(?:\"\"\")?|'''(?:[^'\\]++|\\.|'(?!''))*+(?:''')?
        |"(?:[^"\\\r\n]++|\\.)*+"?|'(?:[^'\\\r\n]++|\\.)*+'?|[+-]?\.\d\w*+|\^\^)
    |(?P<term><[^<>\s]*+>|(?:[^\s<>"'\#;,.\[\](){}|\\^]++|\\.|\.{1,64}+(?=[\w:%-]))++)
    |(?P<mark><<|>>|\{\||\|\}|[;,.\[\]()])""",
    re.VERBOSE | re.DOTALL,
)


@dataclass(slots=True)
class Statement:
    start: int
    named: bool  # its subject is one term, and so says nothing by itself
    end: int = 0
    objects: int = 0


@dataclass(slots=True)
class Verb:
    """A predicate and its objects."""

    start: int
    end: int
    statement: Statement | None  # None inside brackets
    places: list["Place"] = field(default_factory=list)
    last: int = 0  # the end of its last object, or of the semicolons after that


@dataclass(slots=True, eq=False)
class Place:
    verb: Verb
    lead: int  # where the predicate or the comma before the object starts
    start: int
    end: int
    kind: str  # "term", "literal", or "mark" for one in brackets


@dataclass(slots=True)
class _Level:
    expects: str  # "subject", "verb", "object", "more", or "item" in a collection
    statement: Statement | None = None
    verb: Verb | None = None
    lead: int = 0


def _take_term(level: _Level, kind: str, start: int, end: int) -> Place | None:
    if level.expects == "subject":
        level.statement, level.expects = Statement(start, kind == "term"), "verb"
    elif level.expects == "verb":
        level.verb, level.lead, level.expects = Verb(start, end, level.statement), start, "object"
    elif level.expects == "object" and level.verb:
        level.verb.places.append(place := Place(level.verb, level.lead, start, end, kind))
        level.verb.last, level.expects = end, "more"
        if level.statement:
            level.statement.objects += 1
        return place
    elif level.expects == "more" and level.verb and kind != "mark":  # a literal's language or type
        level.verb.last = level.verb.places[-1].end = end
    return None


def _past_limit(limit: str, token: re.Match[str]) -> InputError:
    return InputError(f"the limit is {limit}", line=token.string.count("\n", 0, token.start()) + 1)


def find_places(text: str) -> Iterator[Place]:
    """The place of each object, in order. Its end is known once the next has been found."""
    levels, in_directive, relative = [_Level("subject")], False, 0
    for token in _TOKEN.finditer(text):
        level, word, kind = levels[-1], token[0], token.lastgroup or ""
        if kind == "comment":
            continue
        if in_directive or (
            level.expects == "subject" and word.lower().lstrip("@") in ("prefix", "base", "version")
        ):
            in_directive = word[0] not in "<\"'"
            if word[0] == "<":
                relative += len(word) * (":" not in word)  # each relative one may extend the last
            if relative + len(word) > MAX_PREFIX:
                raise _past_limit(f"{MAX_PREFIX:,} characters in a prefix or base", token)
        elif kind != "mark" or word in _OPENED:
            if place := _take_term(level, kind, *token.span()):
                yield place
            if kind == "mark":
                levels.append(_Level(_OPENED[word]))
                if len(levels) > MAX_DEPTH:
                    raise _past_limit(f"{MAX_DEPTH} levels of brackets", token)
        elif word in ("]", ")", ">>", "|}"):
            del levels[max(1, len(levels) - 1) :]
            if levels[-1].expects == "more" and (verb := levels[-1].verb):
                verb.last = verb.places[-1].end = token.end()
        elif word == ",":
            level.expects, level.lead = "object", token.start()
        elif word == ";":
            level.expects = "verb"
            if level.verb:
                level.verb.last = token.end()
        else:
            if level.statement:
                level.statement.end = token.end()
            levels = [_Level("subject")]


def _verb_edits(text: str, verb: Verb, changes: Mapping[Place, str | None]) -> Iterator[Edit]:
    """`p a, b, c` becomes `p a ; q b ; p c` when b's predicate changes."""
    own, previous = text[verb.start : verb.end], None
    if all(changes.get(place, own) is None for place in verb.places):
        yield removal(text, verb.start, verb.last)
        return
    for place in verb.places:
        predicate, is_first = changes.get(place, own), place.lead == verb.start
        if predicate is None:
            yield Edit(place.lead, place.end)
            continue
        if is_first:
            yield Edit(verb.start, verb.end, predicate)
        elif predicate != previous:
            gap = "" if text[place.lead + 1].isspace() else " "
            yield Edit(place.lead, place.lead + 1, (" ; " if previous else "") + predicate + gap)
        previous = predicate


def predicate_edits(
    text: str, changes: Mapping[Place, str | None], owned: Container[Place]
) -> Iterator[Edit]:
    """Give these objects new predicates, or remove them. `owned` ones take their brackets with them."""
    removed: dict[int, int] = {}
    for place, predicate in changes.items():
        if predicate is None and place.kind == "mark" and place not in owned:
            line = text.count("\n", 0, place.start) + 1
            raise InputError(
                "removing this link would lose its [ ] node: name that node, or write a .ru file", line=line
            )
        if predicate is None and (statement := place.verb.statement):
            removed[statement.start] = removed.get(statement.start, 0) + 1
    for verb in {place.verb.start: place.verb for place in changes}.values():
        statement = verb.statement
        if statement and statement.named and removed.get(statement.start) == statement.objects:
            yield removal(text, statement.start, statement.end)
        else:
            yield from _verb_edits(text, verb, changes)
