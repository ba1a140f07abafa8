"""OWL-Time's interval relations and GeoSPARQL's RCC8 relations, in Turtle or N-Triples."""

from unknot.formats.document import Document, ReadOptions
from unknot.formats.format import Format, starts_like
from unknot.formats.qualitative.common.resemblance import data_that_mentions
from unknot.formats.source import Source


def _read(source: Source, options: ReadOptions) -> Document:
    from unknot.formats.qualitative.turtle.triples import read  # it loads the RDF parser

    return read(source, options)


FORMAT = Format(
    name="turtle",
    read=_read,
    other_names=("ttl", "owltime", "geosparql"),
    suffixes=(".ttl", ".nt"),
    sniff=starts_like(r"(?:\s|#[^\n]*\n)*+(?:@?(?:prefix|base)\s[^\n]*<|<\w+:[^<>\s]*>\s+<)"),
    resembles=data_that_mentions(rb"w3\.org/2006/time|opengis\.net/ont/geosparql"),
)
