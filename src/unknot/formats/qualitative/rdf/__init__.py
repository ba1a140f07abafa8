"""OWL-Time and GeoSPARQL, in every syntax of RDF."""

import re

from unknot.formats.document import Document, ReadOptions
from unknot.formats.format import Format, starts_like
from unknot.formats.qualitative.common.resemblance import data_that_mentions
from unknot.formats.source import Source

_NAMESPACE = r"w3\.org/2006/time|opengis\.net/ont/geosparql"


def _read(source: Source, options: ReadOptions) -> Document:
    from unknot.formats.qualitative.rdf.document import read  # it loads the RDF parser

    return read(source, options)


def _is_xml_or_json(head: str) -> object:
    if head.lstrip()[:1] in ("{", "["):
        return re.search(r'"@(?:context|graph|id)"\s*:', head)
    return head.lstrip()[:1] == "<" and re.search(r"<(?:\w+:)?RDF\s", head)


TURTLE = Format(
    name="turtle",
    read=_read,
    other_names=("ttl", "owltime", "geosparql"),
    has_dates=True,
    suffixes=(".ttl", ".nt"),
    sniff=starts_like(r"(?:\s|#[^\n]*\n)*+(?:@?(?:prefix|base)\s[^\n]*<|(?:<\w+:[^<>\s]*>|_:\w+)\s+<)"),
    resembles=data_that_mentions(_NAMESPACE.encode()),
)
OTHER_SYNTAXES = Format(
    name="rdf",
    read=_read,
    other_names=("rdfxml", "jsonld", "trig", "nquads", "n3"),
    has_dates=True,
    suffixes=(".rdf", ".owl", ".jsonld", ".trig", ".nq", ".n3"),
    sniff=_is_xml_or_json,
)
