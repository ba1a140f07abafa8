"""toulbar2's format with names, .cfn, which is JSON or close to it."""

from unknot.formats.format import Format, starts_like
from unknot.formats.weighted.cfn.reader import read
from unknot.formats.weighted.cfn.writer import write

FORMAT = Format(
    name="cfn",
    read=read,
    weighted=True,
    suffixes=(".cfn",),
    sniff=starts_like(r'(?:\s|#[^\n]*\n)*+[{\[]\s*"?problem\b'),
    writers={".cfn": write},
)
