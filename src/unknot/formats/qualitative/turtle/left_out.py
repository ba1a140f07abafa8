"""The RDF statements that are no links, but bear on them."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from unknot.formats.qualitative.common.names import listed

TIME, SPACE = "http://www.w3.org/2006/time#", "http://www.opengis.net/ont/geosparql#"
_TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
_RELATION = r"interval[A-Z]\w+|before|after|rcc8\w+"
_BEARING = re.compile(
    r"(?:w3\.org/2006/time|opengis\.net/ont/geosparql)[#/]?(\w+)$"
    r"|w3\.org/2002/07/owl#(sameAs|imports)$"
    # The name of a relation in a mistyped namespace, and dates in other vocabularies.
    rf"|[#/]({_RELATION}|(?:start|end)(?:Date|Time|edAtTime))$"
)
# As an object: in a property that is defined by it, or in a reified statement.
_MENTIONED = re.compile(rf"(?:{re.escape(TIME)}|{re.escape(SPACE)})({_RELATION})\b")


@lru_cache(maxsize=1024)
def _bearing(predicate: str) -> str | None:
    match = _BEARING.search(predicate)
    return match and next(filter(None, match.groups()))


class Rest:
    def __init__(self) -> None:
        self.instants, self.proper_intervals = set[str](), set[str]()
        self._unread = Counter[str]()

    def note(self, subject: str, predicate: str, term: Any) -> None:
        written = str(term)
        if predicate == _TYPE and written == f"<{TIME}Instant>":
            self.instants.add(subject)
        elif predicate == _TYPE and written == f"<{TIME}ProperInterval>":
            self.proper_intervals.add(subject)
        elif name := _bearing(predicate):
            self._unread[name] += 1
        elif written[0] == "<" and (mentioned := _MENTIONED.search(written)):
            self._unread[f"{re.split('[#/]', predicate)[-1]} {mentioned[1]}"] += 1

    def left_out(self, file: str, with_extent: set[str]) -> Iterator[str]:
        for name, count in self._unread.most_common():
            yield f"{file}: statements with `{name}` were not read, and there are {count}"
        if both := sorted(self.instants & with_extent):
            yield f"{file}: these instants have properties of intervals, and count as such: {listed(both)}"
