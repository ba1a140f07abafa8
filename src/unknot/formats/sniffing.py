"""Telling a format from the start of a file, where its name does not."""

import os
import re

from unknot.formats.networks.sheets import HARRIS, INFERENCES, LINKS, find_header
from unknot.formats.source import Source

_LOOKED_AT = 65_536
_NOTE = re.compile(
    r"(?:licen[cs]e[\w-]*|copying|notice|readme|source|notes?)(?:\.txt)?|.*\.(?:md|rst|pdf|html)",
    re.IGNORECASE,
)
_ID = r'"?(?:e|ei|t|tmx)\d+"?'
_GAP = r"[ \t,;|]+"
_WORD = r"[^\s,;|]+"
_MARKUP = {
    "timeml": r"<(?:TimeML|TLINK\b[^<>]*relType)\b",
    "cat": r"<Document\b[^<>]*>\s*<(?:token|Markables)\b",
}
_STARTS = {
    "qualreas": r'\s*\{.*"(?:algebra|edges)"\s*:',
    "cfn": r'(?:\s|#[^\n]*\n)*+[{\[]\s*"?problem\b',
    "uai": r"\s*(?:MARKOV|BAYES)\s",
    "sparq": r"(?:\s|;[^\n]*\n|\w+ network\.)*+\(\s*\(",
    "gqr": r"(?:\s|#[^\n]*\n)*+\d+[ \t]*(?:#[^\n]*)?(?:\s|#[^\n]*\n)++(?:\d+\s+\d+\s*\(|\.)",
    "wcnf": r"(?:\s|c[^\n]*\n)*+p\s+w?cnf\s",
    "wcsp": r"\s*\S+(?:[ \t]+\d+){4}\s+-?\d+\s",
    "turtle": r"(?:\s|#[^\n]*\n)*+(?:@?(?:prefix|base)\s[^\n]*<|<\w+:[^<>\s]*>\s+<)",
}
_STANDOFF = re.compile(
    rf"^[ \t]*(?:(?:{_WORD}{_GAP})?{_ID}{_GAP}{_ID}(?![^\s,;|])"
    rf'|(?:{_WORD}{_GAP}){{3}}(?:"?\d+"?{_GAP}){{2}}"?(?:before|after|equal|vague)\b)',
    re.IGNORECASE | re.MULTILINE,
)


def is_note(path: str) -> bool:
    return bool(_NOTE.fullmatch(os.path.basename(path)))


def sniff(source: Source) -> str | None:
    head = source.data[:_LOOKED_AT].decode("utf-8-sig", "replace")
    if head.lstrip().startswith("<"):
        for name, pattern in _MARKUP.items():
            if re.search(pattern, head):
                return name
    for name, columns in (("table", LINKS), ("harris", HARRIS), ("harris", INFERENCES)):
        if find_header(head, columns):
            return name
    for name, pattern in _STARTS.items():
        if re.match(pattern, head, re.DOTALL | re.IGNORECASE):
            return name
    return "standoff" if _STANDOFF.search("\n".join(head.splitlines()[:10])) else None
