"""The built-in schemes of labels, such as TimeML's."""

import tomllib
from collections.abc import Collection, Iterable
from functools import cache
from importlib.resources import files
from itertools import chain
from typing import Any

from unknot.core.errors import InputError, quoted
from unknot.qualitative.calculi.builtin import BUILT_IN, built_in
from unknot.qualitative.calculi.calculus import Calculus, plain
from unknot.qualitative.calculi.vocabulary import Vocabulary

# In order of precedence, for files that may hold any labels.
ANY_LABELS = (*BUILT_IN, "timeml", "tbdense", "matres", "owltime", "geosparql", "thyme", "harris")


@cache
def _data() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("vocabularies.toml").read_text("utf-8"))


def own_names(calculus: Calculus, dialect: str | None = None) -> Vocabulary:
    """A calculus's base relations, spelt as another reasoner does if one is named."""
    if not (dialect and calculus.decided_by_closure):
        return Vocabulary(calculus.name, calculus)
    spelt = dict(pair.split(":") for pair in _data()["spellings"][dialect].get(calculus.name, "").split())
    labels = {spelt.get(name, name): 1 << base for base, name in enumerate(calculus.bases)}
    return Vocabulary(calculus.name, calculus, labels)


def vocabulary_named(name: str, dialect: str | None = None) -> Vocabulary:
    if name in BUILT_IN:
        return own_names(built_in(name), dialect)
    scheme = _data()["schemes"][name]
    calculus = built_in(scheme["calculus"])
    labels = {label: calculus.parse(relations) for label, relations in scheme["labels"].items()}
    lists = {key: tuple(scheme.get(key, ())) for key in ("for_instants", "families")}
    return Vocabulary(
        name,
        calculus,
        labels,
        False,
        scheme.get("vague"),
        for_instants=lists["for_instants"],
        families=lists["families"],
    )


def scheme_name(given: str) -> str | None:
    """Of the built-in vocabulary that a user means, if there is one."""
    known = {plain(name): name for name in (*ANY_LABELS, *_data()["schemes"])} | {"tddiscourse": "tbdense"}
    return known.get(plain(given))


@cache
def scheme(given: str) -> Vocabulary:
    if (name := scheme_name(given)) is None:
        raise InputError(f"unknown labels {quoted(given)}: use {', '.join(ANY_LABELS)}")
    return vocabulary_named(name)


def first_knowing(calculus: Calculus, labels: Collection[str], preferred: Iterable[Vocabulary]) -> Vocabulary:
    """Of these, and then of the calculus's schemes, the first that knows every label."""
    schemes = (one for one in map(scheme, _data()["schemes"]) if one.calculus is calculus)
    for vocabulary in chain(preferred, schemes):
        if all(vocabulary.meaning(label) is not None for label in labels):
            return vocabulary
    raise InputError(f"no scheme of {calculus.name} has all the labels {', '.join(map(quoted, labels))}")
