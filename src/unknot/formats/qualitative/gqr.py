"""GQR's networks: `N #name` with the highest node, lines `i j ( r ... )`, and a full stop."""

import io
import re
from collections.abc import Sequence

from unknot.core.errors import InputError, quoted
from unknot.formats.document import ReadOptions
from unknot.formats.format import Format, WriteOptions, Written, starts_like
from unknot.formats.qualitative.common.labels import choose, interpret
from unknot.formats.qualitative.common.names import tidy
from unknot.formats.qualitative.edit.spans import NetworkDocument, by_line
from unknot.formats.source import Source
from unknot.qualitative.calculi.builtin import BUILT_IN
from unknot.qualitative.calculi.calculus import members
from unknot.qualitative.calculi.schemes import own_names
from unknot.qualitative.calculi.vocabulary import NOTHING
from unknot.qualitative.model.network import Network

MAX_NODES = 2_000_000  # in one file: a header alone makes them exist

_HEADER = re.compile(r"(\d{1,100})\s*(?:#(.*))?", re.ASCII)
_LINK = re.compile(r"(\d{1,100})\s+(\d{1,100})\s*\(([^()]*)\)\s*(?:#.*)?", re.ASCII)


def _relabel(line: str, label: str) -> str:
    return re.sub(r"(\(\s*)[^()]*?(\s*\))", lambda match: match[1] + label + match[2], line, count=1)


def read(source: Source, options: ReadOptions) -> NetworkDocument:
    networks: list[Network] = []
    network, nodes, labels = None, 0, dict[str, str]()
    trimmed = str.strip if source.text.isascii() else tidy
    for number, line in enumerate(io.StringIO(source.text, newline=""), 1):
        if not (line := trimmed(line)) or line[0] == "#":
            continue
        if line[0] == "." and line.lstrip(". \t")[:1] in ("", "#"):
            network = None
        elif network is None:
            if not (header := _HEADER.fullmatch(line)):
                raise source.error(f"expected the highest node and `#name`, not {quoted(line)}", number)
            if (nodes := nodes + int(header[1]) + 1) > MAX_NODES:
                raise source.error(f"the limit is {MAX_NODES:,} nodes in one file", number)
            network = Network(name=(header[2] or "").strip() or str(len(networks)))
            networks.append(network)
            for node in range(int(header[1]) + 1):
                network.add_node(str(node))
        elif link := _LINK.fullmatch(line):
            x, y, names = int(link[1]), int(link[2]), network.nodes
            if max(x, y) >= len(names):
                raise source.error(
                    f"node {max(x, y)} is above the header's highest, {len(names) - 1}", number
                )
            if link[3] not in labels:
                labels[link[3]] = "|".join(link[3].split()) or NOTHING
            network.add(names[x], 0, names[y], line=number, label=labels[link[3]])
        else:
            raise source.error(f"expected `i j ( relations )` or `.`, not {quoted(line)}", number)
    if not networks:
        raise source.error("the file holds no network")
    interpret(networks, choose(networks, BUILT_IN, options, "gqr"))
    return NetworkDocument(source, problems=networks, edited=by_line(source, networks, _relabel))


def _write(networks: Sequence[Network], options: WriteOptions) -> Written:
    """Nodes are numbered in order, unless their names are those numbers already."""
    lines = []
    for network in networks:
        if network.is_metric:
            raise InputError("GQR's format has no numbers and no instants: write a .csv table", network.file)
        if any(network.hard) or any(weight != 1 for weight in network.weights):
            raise InputError("GQR's format has no weights or hard links: write a .csv table", network.file)
        numbers = [str(node) for node in range(len(network.nodes))]
        names = network.nodes if set(numbers) == set(network.nodes) else numbers
        spelt = own_names(network.calculus, "gqr").writable
        labels = {
            relation: "".join(spelt[1 << base] + " " for base in members(relation))
            for relation in set(network.relations)
        }
        lines.append(f"{max(len(names) - 1, 0)} #{' '.join(network.name.split())}\n")
        for x, y, relation in zip(network.sources, network.targets, network.relations):
            lines.append(f"{names[x]} {names[y]} ( {labels[relation]})\n")
        lines.append(".\n")
    return Written("".join(lines).encode(errors="backslashreplace"))


FORMAT = Format(
    name="gqr",
    read=read,
    other_names=("csp",),
    suffixes=(".csp",),
    sniff=starts_like(r"(?:\s|#[^\n]*\n)*+\d+[ \t]*(?:#[^\n]*)?(?:\s|#[^\n]*\n)++(?:\d+\s+\d+\s*\(|\.)"),
    writers={".csp": _write},
    edited_as=(".csp",),
)
