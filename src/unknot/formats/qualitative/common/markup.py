"""XML with the byte offsets of its elements, so that one attribute can change and nothing else."""

import html
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from xml.parsers import expat

from unknot.core.errors import InputError
from unknot.formats.qualitative.common.names import tidy
from unknot.formats.qualitative.edit.spans import Changes, Edit, removal, splice
from unknot.formats.source import Source

MAX_DEPTH = 200

DECLARED_ENCODING = re.compile(rb"""<\?xml\s[^>]*?encoding\s*=\s*["']([\w.:-]+)["']""")
_START_TAG = re.compile(r"""<(?:[^>"']++|"[^"]*+"|'[^']*+')*+>""")
_ATTRIBUTE = re.compile(r"""\s([^\s=]++)\s*=\s*(["'])(.*?)\2""", re.DOTALL)


@dataclass(slots=True, eq=False)
class Element:
    tag: str  # in upper case, without a prefix
    attributes: dict[str, str]  # names in lower case, values trimmed
    parent: "Element | None"
    line: int
    start: int  # the byte at which its start tag opens
    text_start: int  # in the document's text
    closing: int = 0  # the byte at which its end tag opens, if it has one
    text_end: int = 0

    def get(self, *names: str) -> str:
        return next(filter(None, map(self.attributes.get, names)), "")


class Markup:
    """The elements in document order, and all the text between their tags."""

    def __init__(self, source: Source) -> None:
        self.source, self.elements = source, list[Element]()
        self._open: list[Element] = []
        self._pieces: list[str] = []
        self._length = 0
        # Expat knows no encodings of several bytes but Unicode's, so it is given UTF-8.
        declared = DECLARED_ENCODING.match(source.data)
        self.encoding = declared[1].decode() if declared else None
        self._parser = parser = expat.ParserCreate("utf-8" if declared else None)
        parser.specified_attributes = True  # a DTD's defaults have no place in the file
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler, parser.EntityDeclHandler = self._text, self._entity
        try:
            self.data = source.data.decode(self.encoding).encode() if self.encoding else source.data
            parser.Parse(self.data, True)
        except UnicodeDecodeError as error:
            line = source.data.count(b"\n", 0, error.start) + 1
            raise source.error(
                f"this is not {self.encoding} text, as its first line declares", line
            ) from None
        except expat.ExpatError as error:
            raise source.error(f"not valid XML: {expat.ErrorString(error.code)}", error.lineno) from None
        except (LookupError, ValueError) as error:
            if isinstance(error, InputError):
                raise
            raise source.error(f"cannot read this XML's encoding: {error}", 1) from None
        self.text = "".join(self._pieces)

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        line, byte = self._parser.CurrentLineNumber, self._parser.CurrentByteIndex
        if len(self._open) >= MAX_DEPTH:
            raise self.source.error(f"the limit is {MAX_DEPTH} levels of elements", line)
        named = {name.lower(): tidy(value) for name, value in attributes.items()}
        parent = self._open[-1] if self._open else None
        self._open.append(Element(tag.rpartition(":")[2].upper(), named, parent, line, byte, self._length))
        self.elements.append(self._open[-1])

    def _end(self, _: str) -> None:
        element = self._open.pop()
        element.closing, element.text_end = self._parser.CurrentByteIndex, self._length

    def _text(self, text: str) -> None:
        self._pieces.append(text)
        self._length += len(text)

    def _entity(self, *_: object) -> None:
        raise self.source.error("XML entity declarations are not read", self._parser.CurrentLineNumber)

    def tagged(self, *tags: str) -> list[Element]:
        return [element for element in self.elements if element.tag in tags]


def has_tag(pattern: str) -> Callable[[str], object]:
    """For sniffing: whether a text is XML in which this pattern occurs."""
    return lambda head: head.lstrip().startswith("<") and re.search(pattern, head, re.IGNORECASE)


def _edit(raw: str, element: Element, attribute: str, label: str | None) -> Edit:
    tag = _START_TAG.match(raw, element.start)
    assert tag is not None
    if label is None:
        end = tag.end() if tag[0].endswith("/>") else raw.index(">", element.closing) + 1
        return removal(raw, element.start, end)
    value = next(match for match in _ATTRIBUTE.finditer(raw, *tag.span()) if match[1].lower() == attribute)
    escaped = html.escape(label).encode("ascii", "xmlcharrefreplace").decode()
    return Edit(*value.span(3), escaped)


def editor(markup: Markup, links: Sequence[Element], attribute: str) -> Callable[[Changes], bytes]:
    """The editor of one network, whose links are these elements and hold their label in this attribute."""

    source, data, encoding = markup.source, markup.data, markup.encoding

    def edited(changes: Changes) -> bytes:
        if b"\0" in data:
            raise source.error("UTF-16 files cannot be edited: save the file as UTF-8")
        raw = data.decode("latin-1")  # one character for each byte
        edits = [
            _edit(raw, links[index], attribute, None if label is None else str(label))
            for index, label in changes[0].items()
        ]
        new = splice(raw, edits).encode("latin-1")
        return new.decode().encode(encoding) if encoding else new

    return edited
