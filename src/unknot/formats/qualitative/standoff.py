"""Stand-off tables with no header: TimeBank-Dense, TDDiscourse and MATRES."""

import io
import re
from functools import partial
from typing import NamedTuple

from unknot.core.errors import quoted
from unknot.formats.document import ReadOptions
from unknot.formats.format import Format
from unknot.formats.qualitative.common.labels import choose, interpret
from unknot.formats.qualitative.common.names import lookalikes, tidy
from unknot.formats.qualitative.common.sheets import TEXT_SHEETS
from unknot.formats.qualitative.edit.spans import NetworkDocument, by_line
from unknot.formats.source import Source
from unknot.qualitative.calculi.schemes import ANY_LABELS
from unknot.qualitative.model.network import Mention, Network

_WORD = re.compile(r'[^\s,;|"]+')
_ID = re.compile(r"(?:e|ei|t|tmx)\d+", re.IGNORECASE)
_ALTERNATIVES = re.compile(r'\d"?[\s,;]++"?([a-z_-]++ ?\| ?[a-z_-]++)', re.IGNORECASE)
_FRACTION = re.compile(r"\d*\.\d+")
_MAX_TITLE_LINES = 10


class _Layout(NamedTuple):
    source: int  # the column; the target and the label follow it, and any before it start with the document
    schemes: tuple[str, ...]
    usual_ids: bool = True


def _layout(words: list[str]) -> _Layout | None:
    for column in (0, 1):
        if len(words) >= column + 2 and all(map(_ID.fullmatch, words[column : column + 2])):
            return _Layout(column, ("tbdense", "timeml", "matres", "allen", "thyme"))
    if len(words) >= 6 and words[3].isdecimal() and words[4].isdecimal():
        return _Layout(3, ("matres",))
    return None


def _refuse_alternatives(source: Source) -> None:
    """A bar may separate the columns, so among other separators it has two readings."""
    for number, line in enumerate(io.StringIO(source.text, newline=""), 1) if "|" in source.text else ():
        if match := _ALTERNATIVES.search(line):
            raise source.error(
                f"{quoted(match[1])}: a choice of labels needs a link table, with a header", number
            )


def _relabel(column: int, line: str, label: str) -> str:
    start, end = list(_WORD.finditer(line))[column].span()
    return line[:start] + label + line[end:]


def read(source: Source, options: ReadOptions) -> NetworkDocument:
    text = io.StringIO(source.text, newline="")
    lines = enumerate(text if source.text.isascii() else map(tidy, text), 1)
    rows = [
        (number, words) for number, line in lines if (words := _WORD.findall(line)) and words[0][0] != "#"
    ]
    if not rows:
        raise source.error("the file holds no links")
    # Other ids give no sign of where the rows begin, so then every line must be one.
    first, layout = next(
        ((at, found) for at, (_, words) in enumerate(rows[:_MAX_TITLE_LINES]) if (found := _layout(words))),
        (0, _Layout(int(len(rows[0][1]) > 3), ANY_LABELS, usual_ids=False)),
    )
    warnings = [
        f"{source.name}:{line}: skipped as a title: {quoted(' '.join(words))}" for line, words in rows[:first]
    ]
    networks: dict[str, Network] = {}
    column, labels, longer = layout.source, dict[str, str](), []
    _refuse_alternatives(source)
    for line, words in rows[first:]:
        if len(words) < column + 2 or (len(words) == column + 2 and _layout([*words, ""]) is None):
            raise source.error(f"expected two ids and a label, not {quoted(' '.join(words))}", line)
        name = words[0] if column else source.stem if source.suffix in (".tsv", ".csv", ".txt") else ""
        if name not in networks:
            networks[name] = Network(name=name or source.stem + source.suffix)
        label = labels.setdefault(words[column + 2], words[column + 2]) if len(words) > column + 2 else None
        annotator = (
            words[3] if column == 0 and len(words) == 4 and not _FRACTION.fullmatch(words[3]) else None
        )
        if len(words) > column + 3 and annotator is None:
            longer.append(line)
        networks[name].add(words[column], 0, words[column + 1], line=line, label=label, origin=annotator)
        if column == 3:
            networks[name].mentions.update(zip(words[3:5], map(Mention, words[1:3])))
    problems = list(networks.values())
    if not labels:
        raise source.error("no line has a label after its two ids", rows[first][0])
    if unlabelled := sum(len(network) - len(network.labels) for network in problems):
        warnings.append(f"{source.name}: links with no label constrain nothing, and there are {unlabelled}")
    if longer:
        warnings.append(
            f"{source.name}:{longer[0]}: what follows the label was not read, on {len(longer)} lines"
        )
    warnings += lookalikes(source.name, networks, "networks")
    for network in problems:
        warnings += lookalikes(source.name, network.nodes)
    interpret(problems, choose(problems, layout.schemes, options, format_decides=layout.usual_ids))
    edited = by_line(source, problems, partial(_relabel, column + 2))
    return NetworkDocument(source, problems=problems, warnings=warnings, edited=edited)


def _sniff(head: str) -> object:
    id, gap, word = rf'"?{_ID.pattern}"?', r"[ \t,;|]+", r"[^\s,;|]+"
    two_ids = rf"(?:{word}{gap})?{id}{gap}{id}(?![^\s,;|])"
    matres = rf'(?:{word}{gap}){{3}}(?:"?\d+"?{gap}){{2}}"?(?:before|after|equal|vague)\b'
    first_lines = "\n".join(head.splitlines()[:_MAX_TITLE_LINES])
    return re.search(rf"^[ \t]*(?:{two_ids}|{matres})", first_lines, re.IGNORECASE | re.MULTILINE)


FORMAT = Format(
    name="standoff",
    read=read,
    other_names=("tbdense", "tddiscourse", "matres"),
    sniff=_sniff,
    sniffs_loosely=True,
    edited_as=tuple(TEXT_SHEETS),
)
