"""Names that toulbar2 accepts, and the last field of a .cfn file, which gives the original ones back."""

import json
import math
import re
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from unknot.formats.source import Source

# toulbar2 stops reading before it, and no name that we write has a space.
FIELD = "original names"
_FIELD_START = re.compile(rb',\s*"%b"\s*:\s*' % FIELD.encode())
_NOT_IN_NAMES = re.compile(r'^(?=[-+.0-9]|$)|[\s\x00-\x1f/#\[\]{}:,"\\\ud800-\udfff]')


def accepted_names(given: Sequence[object]) -> list[str]:
    """Distinct names that toulbar2 accepts."""
    taken: dict[str, None] = {}
    for index, name in enumerate(given):
        name = _NOT_IN_NAMES.sub("_", str(name))
        while name in taken:
            name += f"_{index}"
        taken[name] = None
    return list(taken)


def _as_json(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, tuple):
        return list(map(_as_json, value))
    is_plain = isinstance(value, str | int | None) or (isinstance(value, float) and math.isfinite(value))
    return value if is_plain else str(value)


def originals(written: Sequence[str], given: Sequence[object]) -> dict[str, Any]:
    """What was given, for each name that had to change. A value that JSON cannot hold becomes its text."""
    return {name: own for name, own in zip(written, map(_as_json, given)) if own != name}


def _hashable(value: Any) -> Any:
    if isinstance(value, dict):
        raise ValueError
    return tuple(map(_hashable, value)) if isinstance(value, list) else value


class Originals:
    """The field as it is read. `rest` is the file without it."""

    def __init__(self, source: Source, data: bytes) -> None:
        self.rest = data
        self.problem: dict[str, Hashable] = {}
        self.variables: dict[str, Hashable] = {}
        self.functions: dict[str, Hashable] = {}
        self.values: dict[str, dict[str, Hashable]] = {}
        if FIELD.encode() not in data or not (found := _FIELD_START.search(data)):
            return

        def restored(names: Any) -> dict[str, Hashable]:
            return {name: _hashable(own) for name, own in names.items()}

        try:
            field = json.loads(data[found.end() :].rstrip().removesuffix(b"}"))
            self.problem, self.variables, self.functions = (
                restored(field.get(part, {})) for part in ("problem", "variables", "functions")
            )
            self.values = {name: restored(values) for name, values in field.get("values", {}).items()}
        except (ValueError, AttributeError, RecursionError):
            line = data.count(b"\n", 0, found.end()) + 1
            raise source.error(f'"{FIELD}" must be the last field, and map names in JSON', line) from None
        self.rest = data[: found.start()]
