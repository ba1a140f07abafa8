"""toulbar2's plain format, .wcsp."""

from unknot.formats.format import Format, starts_like
from unknot.formats.weighted.wcsp.reader import read
from unknot.formats.weighted.wcsp.writer import write

FORMAT = Format(
    name="wcsp",
    read=read,
    weighted=True,
    suffixes=(".wcsp",),
    sniff=starts_like(r"\s*\S+(?:[ \t]+\d+){4}\s+-?\d+\s"),
    sniffs_loosely=True,
    writers={".wcsp": write},
)
