"""A table of nodes with their start and end, which goes with a network in any format."""

from unknot.formats.document import Document
from unknot.formats.networks.calendar import node_spans
from unknot.formats.networks.editing import NetworkDocument
from unknot.formats.networks.sheets import NODES, Sheet
from unknot.formats.source import Source
from unknot.qualitative.dates import add_date_facts


def add_node_dates(document: Document, path: str) -> None:
    if not isinstance(document, NetworkDocument):
        raise document.source.error("dates apply only to qualitative networks")
    spans = node_spans(Sheet(Source.load(path), NODES), [("node", "start", "end")]).get("", {})
    if not any(node in spans for network in document.problems for node in network.nodes):
        document.warnings.append(f"{path} dates no node of {document.source.name}")
    for network in document.problems:
        add_date_facts(network, {node: spans[node] for node in network.nodes if node in spans})
