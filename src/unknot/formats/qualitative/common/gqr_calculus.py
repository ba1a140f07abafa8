"""GQR's calculus files: a .spec that names a table of converses and a table of compositions."""

import io
import os
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

import numpy as np

from unknot.core.arrays import Array
from unknot.core.errors import InputError, quoted
from unknot.formats.source import Source
from unknot.qualitative.calculi.builtin import BUILT_IN, built_in
from unknot.qualitative.calculi.calculus import MAX_BASE_RELATIONS, Calculus, plain

_CONVERSE = re.compile(r"(\S+)\s*::\s*(\S+)")
_COMPOSITION = re.compile(r"([^\s:]+)\s*:\s*([^\s:]+)\s*::\s*\(([^()]*)\)")


def _lines(source: Source) -> Iterator[tuple[int, str]]:
    # Some of GQR's own files have Latin-1 in their comments.
    for number, line in enumerate(io.StringIO(source.data.decode("utf-8-sig", "replace"), newline=""), 1):
        if (line := line.strip()) and not line.startswith("#"):
            yield number, line


def _entries(source: Source, pattern: re.Pattern[str], form: str) -> Iterator[tuple[int, tuple[str, ...]]]:
    for number, line in _lines(source):
        if not (match := pattern.fullmatch(line)):
            raise source.error(f"expected `{form}`, not {quoted(line)}", number)
        yield number, match.groups()


def _converses(source: Source) -> dict[str, str]:
    """Pairs of converses come first, so that none straddles two of the kernels' groups of 16."""
    converse: dict[str, str] = {}
    for line, (name, other) in _entries(source, _CONVERSE, "r :: converse"):
        if converse.setdefault(name, other) != other:
            raise source.error(f"{quoted(name)} has two converses", line)
        if len(converse) > MAX_BASE_RELATIONS:
            raise source.error(f"the limit is {MAX_BASE_RELATIONS} base relations", line)
    for name, other in converse.items():
        if converse.get(other) != name:
            raise source.error(f"the converse of the converse of {quoted(name)} must be {quoted(name)}")
    paired = [one for name, other in converse.items() if name != other for one in (name, other)]
    return {name: converse[name] for name in (*paired, *converse)}


def _composition(source: Source, numbers: dict[str, int]) -> Array:
    table = np.zeros((len(numbers),) * 3, bool)
    given = np.zeros(table.shape[:2], bool)
    for line, (left, right, results) in _entries(source, _COMPOSITION, "r : s :: ( t ... )"):
        try:
            cell = numbers[left], numbers[right]
            table[cell][[numbers[name] for name in results.split()]] = True
        except KeyError as error:
            raise source.error(f"{quoted(error.args[0])} is not in the table of converses", line) from None
        if given[cell]:
            raise source.error(f"{quoted(left)} : {quoted(right)} is given twice", line)
        given[cell] = True
    for a, b in np.argwhere(~given):
        raise source.error(f"the composition {list(numbers)[a]} : {list(numbers)[b]} is missing")
    return table


def _check_laws(calculus: Calculus, source: Source) -> None:
    table, converse, same = calculus.composition, np.array(calculus.converses), calculus.identity
    if converse[same] != same or not table[same, same, same]:
        raise source.error("the identity must be its own converse, and in its composition with itself")
    mirrored = table[converse][:, converse][:, :, converse].swapaxes(0, 1)
    for a, b in np.argwhere((table != mirrored).any(axis=2)):
        names = calculus.bases
        raise source.error(
            f"{names[a]} : {names[b]} must be the converse of {names[converse[b]]} : {names[converse[a]]}"
        )


def _settings(spec: Source) -> dict[str, str]:
    settings: dict[str, str] = {}
    for number, line in _lines(spec):
        key, value = (*line.split(None, 1), "")[:2]
        if settings.setdefault(key, value) != value:
            raise spec.error(f"{quoted(key)} is given twice", number)
    for key in ("comp_table_file", "converse_file", "identity"):
        if not settings.get(key):
            raise spec.error(f"a GQR calculus file needs a line `{key} ...`")
    return settings


@lru_cache(maxsize=4)
def _built(spec: Source, converses: Source, compositions: Source) -> Calculus:
    """While these three files stay the same, networks share one object, and so its compiled tables."""
    settings, converse = _settings(spec), _converses(converses)
    numbers = {name: base for base, name in enumerate(converse)}
    if settings.get("calculus_size", str(len(numbers))) != str(len(numbers)):
        raise spec.error(f"calculus_size must be {len(numbers)}, the number of converses")
    if settings["identity"] not in numbers:
        raise spec.error(f"the identity {quoted(settings['identity'])} is not in the table of converses")
    calculus = Calculus(
        spec.stem,
        tuple(numbers),
        tuple(numbers[other] for other in converse.values()),
        _composition(compositions, numbers),
        numbers[settings["identity"]],
        files=(spec.path, converses.path, compositions.path),
    )
    _check_laws(calculus, compositions)
    return calculus


def read_calculus(path: str | os.PathLike[str]) -> Calculus:
    """Load a calculus from a GQR .spec file. The paths in it start from its own folder."""
    spec = Source.load(os.path.abspath(path))
    settings, folder = _settings(spec), Path(spec.name).parent
    converses = Source.load(folder / settings["converse_file"])
    compositions = Source.load(folder / settings["comp_table_file"])
    return _built(spec, converses, compositions)


def calculus_named(name: str | os.PathLike[str] | Calculus) -> Calculus:
    if isinstance(name, Calculus):
        return name
    name = os.fspath(name)
    if plain(name) in BUILT_IN or not (os.path.exists(name) or name.endswith(".spec")):
        return built_in(name)
    if not os.path.exists(name):
        raise InputError("there is no such calculus file", name)
    return read_calculus(name)
