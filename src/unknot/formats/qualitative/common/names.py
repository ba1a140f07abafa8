"""Names as people type and paste them."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from unknot.core.errors import quoted

# Joiners and non-joiners are part of the spelling only inside scripts such as Persian, and in emoji.
_INVISIBLE = re.compile(
    r"[\xad\u034f\u061c\u180e\u200b\u200e\u200f\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufeff]"
    r"|(?<![\u0600-\U0010ffff])[\u200c\u200d]|[\u200c\u200d](?![\u0600-\U0010ffff])"
)
_SPACES = re.compile(r"[ \xa0\u1680\u2000-\u200a\u202f\u205f\u3000]+")
# Typographic marks, and the Cyrillic and Greek letters that pass for Latin ones.
_TWINS = str.maketrans(
    "\u2010\u2012\u2013\u2014\u2212\u2018\u2019\u201c\u201d_\u0430\u0435\u043e\u0440\u0441\u0445\u03bf",
    "-----''\"\" aeopcxo",
)
_CONTROLS = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f]")  # colour codes, and padding with NULs
_PADDED_NUMBER = re.compile(r"0*(\d+?)(?:\.0+)?")


def is_tidy(text: str) -> bool:
    return text.isascii() and "  " not in text


def tidy(name: str) -> str:
    """Without the differences that no reader can see."""
    if is_tidy(name):
        return name.strip()
    return _SPACES.sub(" ", unicodedata.normalize("NFC", _INVISIBLE.sub("", name))).strip()


def likeness(name: str) -> str:
    """The same for names that differ visibly, but in a way that is often a slip."""
    if name.isascii() and name.isalnum() and name[0] != "0":
        return name.lower()
    key = unicodedata.normalize("NFKC", name).casefold()
    if not key.isprintable():
        key = _CONTROLS.sub("", key)
    if "_" in key or not key.isascii():
        key = tidy(key).translate(_TWINS)
    key = " ".join(key.lstrip("#").rstrip(".").split())
    if len(key) < 30 and (key[:1] == "0" or key[-2:] == ".0") and (number := _PADDED_NUMBER.fullmatch(key)):
        return number[1]
    return key


def lookalikes(file: str, names: Iterable[str], kind: str = "nodes") -> Iterator[str]:
    seen: dict[str, str] = {}
    for name in names:
        if (other := seen.setdefault(likeness(name), name)) != name:
            yield f"{file}: {quoted(other)} and {quoted(name)} count as two {kind}"


def listed(names: Iterable[str], max_shown: int = 8) -> str:
    shown = list(map(quoted, names))
    return ", ".join(shown[:max_shown]) + f" and {len(shown) - max_shown} more" * (len(shown) > max_shown)
