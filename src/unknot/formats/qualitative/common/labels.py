"""Settling what a file's labels mean: by the user's options, by the format, or by the labels themselves."""

import os
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches

from unknot.core.errors import InputError, quoted
from unknot.formats.document import ReadOptions
from unknot.formats.qualitative.common.gqr_calculus import calculus_named
from unknot.formats.qualitative.common.headers import MEANINGS
from unknot.formats.qualitative.common.sheets import Sheet
from unknot.formats.source import Source
from unknot.qualitative.calculi.calculus import plain
from unknot.qualitative.calculi.schemes import ANY_LABELS, own_names, scheme_name, vocabulary_named
from unknot.qualitative.calculi.vocabulary import Vocabulary
from unknot.qualitative.model.network import Network

# Allen's "starts", TimeBank-Dense's "simultaneous", and south; "equals" and east.
_NEVER_GUESSED = ("s", "e")


def _selected(labels: str | None) -> str | None:
    """The built-in vocabulary that `--labels` names, if it does not name a file."""
    if labels is None:
        return None
    if name := scheme_name(str(labels)):
        return name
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


def _misspelt(
    sheet: Sheet, line: int, label: str, vocabulary: Vocabulary, used: Collection[str]
) -> list[str]:
    """A slip in the user's table would leave the label that it was meant for as it was."""
    if vocabulary.meaning(label) is not None or plain(label) in used:
        return []
    close = get_close_matches(plain(label), sorted(used)[:1000], 1, 0.8)
    where = f"{sheet.source.name}:{line}"
    return [f"{where}: no link has the label {quoted(label)}, but some have {quoted(one)}" for one in close]


def _with_users_labels(
    candidates: Iterator[Vocabulary], path: str, written: set[str]
) -> Iterator[Vocabulary]:
    """The user's table replaces the labels that it lists, in each vocabulary whose calculus it fits."""
    sheet = Sheet(Source.load(path), MEANINGS)
    rows = [(line, sheet.pick(cells, "label", "relations")) for line, cells in sheet.rows()]
    used = {plain(part) for label in written for part in label.split("|")}
    faults, offered = [], list(candidates)
    for vocabulary in offered:
        labels, notes = dict[str, int](), sheet.left_out(sheet.at.values())
        for line, (label, relations) in rows:
            try:
                relation = vocabulary.calculus.parse(relations)
            except InputError as error:
                faults.append(sheet.source.error(error.cause, line))
                break
            if not label:
                raise sheet.source.error("this row has no label", line)
            if labels.setdefault(label, relation) != relation:
                raise sheet.source.error(f"{quoted(label)} has another meaning on an earlier row", line)
            notes += _misspelt(sheet, line, label, vocabulary, used)
        else:
            listed = {plain(label): relation for label, relation in labels.items()}
            own = {label: listed.get(plain(label), old) for label, old in vocabulary.labels.items()}
            yield replace(vocabulary, labels=own | labels, notes=tuple(notes))
    if len(faults) == len(offered):
        raise faults[0]


def _used(networks: Sequence[Network], vocabulary: Vocabulary) -> Iterator[tuple[str, int | None]]:
    """Each alternative of each label, with its line."""
    for network in networks:
        for index, label in network.labels.items():
            yield from ((part, network.lines[index]) for part in vocabulary.calculus.split(label))


def _unknown_label(networks: Sequence[Network], vocabulary: Vocabulary) -> InputError:
    label, line = next(used for used in _used(networks, vocabulary) if vocabulary.meaning(used[0]) is None)
    return InputError(f"{vocabulary.unknown(label)}; see --labels and --calculus", line=line)


def _refuse_guessing(networks: Sequence[Network], fitting: Sequence[Vocabulary], letter: str) -> None:
    readings = {one.calculus.names(one.meaning(letter) or 0): one.name for one in reversed(fitting)}
    if len(readings) > 1:
        line = next(line for part, line in _used(networks, fitting[0]) if plain(part) == letter)
        ways = [f"--labels {name} ({'|'.join(means)})" for means, name in readings.items()]
        raise InputError(f"the label {letter!r} is ambiguous here: give {' or '.join(ways[::-1])}", line=line)


def _nearness(vocabulary: Vocabulary, parts: set[str], dialect: str | None) -> int:
    """0 if the dialect spells the labels so, 1 if it does but for letter case, and otherwise 2.

    To GQR, `S` and `E` are directions, though a table may use them for `starts` and `equals`.
    """
    if dialect is None or (dialect == "gqr" and parts <= vocabulary.labels.keys()):
        return 0
    if set(map(plain, parts)) <= set(map(plain, vocabulary.labels)):
        return int(dialect == "gqr")
    return 2


def _in_short_forms(vocabulary: Vocabulary, parts: set[str]) -> Vocabulary:
    """A table that says `<` and `m` gets new labels such as `>`, but none that could not be read back."""
    if vocabulary.labels or not parts or vocabulary.name not in ("allen", "point"):
        return vocabulary
    for dialect in ("gqr", "sparq"):
        short = own_names(vocabulary.calculus, dialect).labels
        if set(map(plain, parts)) <= short.keys():
            sure = {label: base for label, base in short.items() if label not in _NEVER_GUESSED}
            return replace(vocabulary, labels=sure)
    return vocabulary


def choose(
    networks: Sequence[Network],
    names: Sequence[str],
    options: ReadOptions,
    dialect: str | None = None,
    format_decides: bool = True,
) -> Vocabulary:
    """The first of the named vocabularies that knows every label of these networks."""
    written = set().union(*(network.labels.values() for network in networks))
    candidates = _candidates(names, options, dialect)
    if options.labels and not _selected(options.labels):
        candidates = _with_users_labels(candidates, options.labels, written)
    parts, doubtful = set[str](), list[str]()
    fitting, unknown = [], {}
    for vocabulary in candidates:
        parts = {part for label in written for part in vocabulary.calculus.split(label)}
        if not (format_decides or options.calculus):
            doubtful = [letter for letter in _NEVER_GUESSED if letter in map(plain, parts)]
        unknown[vocabulary] = sum(vocabulary.meaning(part) is None for part in parts)
        if not unknown[vocabulary]:
            fitting.append(vocabulary)
            if not doubtful and _nearness(vocabulary, parts, dialect) == 0:
                break
    if not fitting:
        raise _unknown_label(networks, min(unknown, key=unknown.__getitem__))
    for letter in doubtful:
        _refuse_guessing(networks, fitting, letter)
    return _in_short_forms(min(fitting, key=lambda one: _nearness(one, parts, dialect)), parts)


def interpret(networks: Sequence[Network], vocabulary: Vocabulary, anything: Collection[str] = ()) -> None:
    """Give each link the relation that its label states. Those with none, or one of `anything`, allow all."""
    written = set().union(*(network.labels.values() for network in networks))
    meanings: dict[str | None, int] = {label: vocabulary.meaning(label) or 0 for label in written}
    meanings |= dict.fromkeys((None, *anything), vocabulary.calculus.universal)
    for network in networks:
        network.calculus, network.vocabulary = vocabulary.calculus, vocabulary
        network.relations = [meanings[label] for label in map(network.labels.get, range(len(network)))]
