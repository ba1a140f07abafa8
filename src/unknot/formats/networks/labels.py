"""Settling what a file's labels mean: by the user's options, by the format, or by the labels themselves."""

import os
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from importlib.resources import files
from typing import Any

from unknot.core.errors import InputError, quoted
from unknot.formats.document import ReadOptions
from unknot.formats.networks.calculi import calculus_named
from unknot.formats.networks.sheets import MEANINGS, Sheet
from unknot.formats.source import Source
from unknot.qualitative.calculus import Calculus, plain
from unknot.qualitative.definitions import BUILT_IN, built_in
from unknot.qualitative.network import Network
from unknot.qualitative.vocabulary import Vocabulary

# In order of precedence, for files that may hold any labels.
ANY_LABELS = (*BUILT_IN, "timeml", "tbdense", "matres", "owltime", "geosparql")
# Allen's "starts", TimeBank-Dense's "simultaneous", and south.
_NEVER_GUESSED = "s"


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
    return Vocabulary(name, calculus, labels, open=False, vague=scheme.get("vague"))


def _selected(labels: str | None) -> str | None:
    """The built-in vocabulary that `--labels` names, if it does not name a file."""
    known = {plain(name): name for name in (*ANY_LABELS, *_data()["schemes"])} | {"tddiscourse": "tbdense"}
    if labels is None or plain(str(labels)) in known:
        return labels and known[plain(labels)]
    if not os.path.exists(labels):
        raise InputError(f"unknown labels {quoted(labels)}: use {', '.join(ANY_LABELS)}, or a file")
    return None


def _candidates(names: Sequence[str], options: ReadOptions, dialect: str | None) -> Iterator[Vocabulary]:
    calculus = calculus_named(options.calculus) if options.calculus else None
    if selected := _selected(options.labels):
        chosen = vocabulary_named(selected, dialect)
        if calculus not in (None, chosen.calculus):
            raise InputError(f"the labels {selected} belong to the calculus {chosen.calculus.name}")
        yield chosen
        return
    offered = (vocabulary_named(name, dialect) for name in names)
    if calculus is None:
        yield from offered
        return
    fitting = [vocabulary for vocabulary in offered if vocabulary.calculus is calculus]
    yield from fitting if any(one.open for one in fitting) else [*fitting, own_names(calculus, dialect)]


def _with_users_labels(candidates: Iterator[Vocabulary], path: str) -> Iterator[Vocabulary]:
    """The user's table replaces the labels that it lists, in each vocabulary whose calculus it fits."""
    sheet = Sheet(Source.load(path), MEANINGS)
    rows = [(line, sheet.pick(cells, "label", "relations")) for line, cells in sheet.rows()]
    faults, offered = [], list(candidates)
    for vocabulary in offered:
        labels = {}
        for line, (label, relations) in rows:
            try:
                labels[label] = vocabulary.calculus.parse(relations)
            except InputError as error:
                faults.append(sheet.source.error(error.cause, line))
                break
        else:
            listed = {plain(label): relation for label, relation in labels.items()}
            own = {label: listed.get(plain(label), old) for label, old in vocabulary.labels.items()}
            yield replace(vocabulary, labels=own | labels)
    if len(faults) == len(offered):
        raise faults[0]


def _unknown_label(networks: Sequence[Network], vocabulary: Vocabulary) -> InputError:
    label, line = next(
        (part.strip(), network.lines[index])
        for network in networks
        for index, label in network.labels.items()
        for part in label.split("|")
        if vocabulary.meaning(part) is None
    )
    known = list(vocabulary.labels or vocabulary.calculus.bases)
    listed = ", ".join(known[:20]) + ", ..." * (len(known) > 20)
    return InputError(
        f"{quoted(label)} is not a label of {vocabulary.name} ({listed}); see --labels and --calculus",
        line=line,
    )


def choose(
    networks: Sequence[Network],
    names: Sequence[str],
    options: ReadOptions,
    dialect: str | None = None,
    format_decides: bool = True,
) -> Vocabulary:
    """The first of the named vocabularies that knows every label of these networks."""
    written = set().union(*(network.labels.values() for network in networks))
    parts = {part.strip() for label in written for part in label.split("|")}
    candidates = _candidates(names, options, dialect)
    if options.labels and not _selected(options.labels):
        candidates = _with_users_labels(candidates, options.labels)
    doubtful = _NEVER_GUESSED in map(plain, parts) and not (format_decides or options.calculus)
    fitting, unknown = [], {}
    for vocabulary in candidates:
        unknown[vocabulary] = sum(vocabulary.meaning(part) is None for part in parts)
        if not unknown[vocabulary]:
            fitting.append(vocabulary)
            if not doubtful:
                break
    if not fitting:
        raise _unknown_label(networks, min(unknown, key=unknown.__getitem__))
    readings = {one.calculus.names(one.meaning(_NEVER_GUESSED) or 0): one.name for one in fitting}
    if len(readings) > 1:
        line = next(
            network.lines[index]
            for network in networks
            for index, label in network.labels.items()
            if _NEVER_GUESSED in map(plain, label.split("|"))
        )
        ways = " or ".join(f"--labels {name} ({'|'.join(means)})" for means, name in readings.items())
        raise InputError(f"the label {_NEVER_GUESSED!r} is ambiguous here: give {ways}", line=line)
    return fitting[0]


def interpret(networks: Sequence[Network], vocabulary: Vocabulary) -> None:
    """Give each link the relation that its label states. A link with no label allows anything."""
    written = set().union(*(network.labels.values() for network in networks))
    meanings: dict[str | None, int] = {label: vocabulary.meaning(label) or 0 for label in written}
    meanings[None] = vocabulary.calculus.universal
    for network in networks:
        network.calculus, network.vocabulary = vocabulary.calculus, vocabulary
        network.relations = [meanings[label] for label in map(network.labels.get, range(len(network)))]
