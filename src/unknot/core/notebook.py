"""Small tables for a notebook."""

from collections.abc import Iterable, Sequence
from html import escape
from itertools import islice

_MAX_ROWS = 50


def html_table(caption: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def row(tag: str, cells: Sequence[object]) -> str:
        return (
            "<tr>"
            + "".join(f'<{tag} style="text-align:left">{escape(str(x))}</{tag}>' for x in cells)
            + "</tr>"
        )

    shown = list(islice(rows, _MAX_ROWS + 1))
    body = "".join(row("td", cells) for cells in shown[:_MAX_ROWS]) + row("td", ["..."]) * (
        len(shown) > _MAX_ROWS
    )
    table = f"<table>{row('th', header)}{body}</table>" if shown else ""
    # These classes keep a notebook from reading $ in a name as the start of a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{escape(caption)}</b></p>{table}</div>'
