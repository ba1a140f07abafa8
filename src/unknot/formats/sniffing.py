"""Telling a format from the start of a file, where its name does not."""

import re

from unknot.formats.qualitative.common.headers import CONTEXTS, HARRIS, INFERENCES, LINKS, find_header
from unknot.formats.source import Source

LOOKED_AT = 65_536
LAYOUTS = {"table": (LINKS,), "harris": (CONTEXTS, HARRIS, INFERENCES)}
_ID = r'"?(?:e|ei|t|tmx)\d+"?'
_GAP = r"[ \t,;|]+"
_WORD = r"[^\s,;|]+"
_MARKUP = {
    "cat": r"<(?:Document\b[^<>]*>\s*<token|Markables)\b",
    "timeml": r"<(?:\w+:)?(?:TimeML|TLINK\b[^<>]*relType)\b",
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
_CONTEXT_LIST = re.compile(r"[\r\n][ \t]*+(?:above|below):[^\r\n]*+\s++[a-z][a-z ]{3,20}:", re.IGNORECASE)
_WORDED = re.compile(r'\s*+[^,;\t\r\n]++[,;\t] *+"?(?:above|below|same as)"? *+[,;\t]', re.IGNORECASE)
_STANDOFF = re.compile(
    rf"^[ \t]*(?:(?:{_WORD}{_GAP})?{_ID}{_GAP}{_ID}(?![^\s,;|])"
    rf'|(?:{_WORD}{_GAP}){{3}}(?:"?\d+"?{_GAP}){{2}}"?(?:before|after|equal|vague)\b)',
    re.IGNORECASE | re.MULTILINE,
)


def is_context_list(text: str) -> bool:
    return bool(_CONTEXT_LIST.search(text, 0, LOOKED_AT))


def sniff(source: Source) -> str | None:
    head = source.data[:LOOKED_AT].decode("utf-8-sig", "replace")
    if head.lstrip().startswith("<"):
        for name, pattern in _MARKUP.items():
            if re.search(pattern, head, re.IGNORECASE):
                return name
    for name, layouts in LAYOUTS.items():
        if any(find_header(head, columns) for columns in layouts):
            return name
    if is_context_list(head) or _WORDED.match(head):
        return "harris"
    for name, pattern in _STARTS.items():
        if re.match(pattern, head, re.DOTALL | re.IGNORECASE):
            return name
    return "standoff" if _STANDOFF.search("\n".join(head.splitlines()[:10])) else None
