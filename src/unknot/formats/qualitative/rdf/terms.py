"""The properties and classes that are read, and those that a file defines by them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

TIME, SPACE = "http://www.w3.org/2006/time#", "http://www.opengis.net/ont/geosparql#"
OWL, RDFS = "http://www.w3.org/2002/07/owl#", "http://www.w3.org/2000/01/rdf-schema#"
TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
SAME_AS = "sameAs"
POSITIONS = ("inXSDDateTimeStamp", "inXSDDateTime", "inXSDDate", "inXSDgYearMonth", "inXSDgYear")
DURATIONS = ("hasXSDDuration", "hasDuration", "hasDurationDescription", "hasTemporalDuration")
# The relations that are not of proper intervals alone, and so are in no table of labels.
OF_ANY_ENTITY = {
    "equals": "equals",
    "disjoint": "before|after",
    "notDisjoint": "m|mi|o|oi|s|si|d|di|f|fi|eq",
    "hasInside": "contains|started_by|finished_by",
    "inside": "contains",
    "hasBeginning": "started_by|equals",
    "hasEnd": "finished_by|equals",
}
_TIME_RELATION = rf"interval[A-Z]\w+|before|after|{'|'.join(OF_ANY_ENTITY)}"
_SPACE_RELATION = r"rcc8\w+|eh[A-Z]\w+|sf(?!Crosses)[A-Z]\w+"
_READ = re.compile(
    rf"{re.escape(TIME)}(?P<owltime>{_TIME_RELATION}|interval\w+|{'|'.join(POSITIONS + DURATIONS)})"
    rf"|{re.escape(SPACE)}(?P<geosparql>{_SPACE_RELATION})|{re.escape(OWL)}(?P<both>{SAME_AS})"
)
_BEARING = re.compile(
    r"(?:w3\.org/2006/time|opengis\.net/ont/geosparql)[#/]?(\w+)$"
    r"|w3\.org/2002/07/owl#(imports|differentFrom)$"
    # The name of a relation in a mistyped namespace, and dates in other vocabularies.
    r"|[#/](interval[A-Z]\w+|before|after|rcc8\w+|(?:start|end)(?:Date|Time|edAtTime))$"
)
# Whether each of these declarations holds both ways, and whether it turns a property round.
DECLARATIONS = {
    RDFS + "subPropertyOf": (False, False),
    RDFS + "subClassOf": (False, False),
    OWL + "equivalentProperty": (True, False),
    OWL + "equivalentClass": (True, False),
    OWL + "inverseOf": (True, True),
}


class Meaning(NamedTuple):
    scheme: str  # `owltime`, `geosparql`, or `both`
    label: str
    is_inverse: bool = False


@lru_cache(maxsize=1024)
def _own_meaning(predicate: str) -> Meaning | None:
    match = _READ.fullmatch(predicate)
    return Meaning(match.lastgroup, match[match.lastgroup]) if match and match.lastgroup else None


class Definitions:
    def __init__(self, quads: Iterable[Any]) -> None:
        """From the declarations of a file."""
        self._above: dict[str, list[tuple[str, bool]]] = {}
        for quad in quads:
            is_mutual, turns = DECLARATIONS[quad.predicate.value]
            ends = [getattr(term, "value", "") for term in (quad.subject, quad.object)]
            for lower, upper in (ends, ends[::-1])[: 1 + is_mutual]:
                self._above.setdefault(lower, []).append((upper, turns))
        self._known: dict[str, list[Meaning]] = {}

    def above(self, term: str) -> Iterator[tuple[str, bool]]:
        """It and all that it implies, up to the standard properties, each with whether it is turned round."""
        seen = dict.fromkeys(pending := [(term, False)])
        for lower, is_inverse in pending:
            yield lower, is_inverse
            for upper, turns in () if _own_meaning(lower) else self._above.get(lower, ()):
                if (found := (upper, is_inverse != turns)) not in seen:
                    seen[found] = None
                    pending.append(found)

    def meanings(self, predicate: str) -> list[Meaning]:
        if predicate not in self._known:
            found = ((_own_meaning(term), is_inverse) for term, is_inverse in self.above(predicate))
            self._known[predicate] = [one._replace(is_inverse=is_inverse) for one, is_inverse in found if one]
        return self._known[predicate]


@lru_cache(maxsize=1024)
def _bearing(predicate: str) -> str | None:
    match = _BEARING.search(predicate)
    return match and next(filter(None, match.groups()))


def unread_name(predicate: str, term: str) -> str | None:
    """What to call a statement that is not read but bears on time or space, such as a reified link."""
    if name := _bearing(predicate):
        return name
    mentioned = _own_meaning(term) if term.startswith((TIME, SPACE)) else None
    return mentioned and f"{re.split('[#/]', predicate)[-1]} {mentioned.label}"


def unread_notes(file: str, counts: Mapping[str, int]) -> list[str]:
    return [
        f"{file}: statements with `{name}` were not read, and there are {count}"
        for name, count in Counter(counts).most_common()
    ]
