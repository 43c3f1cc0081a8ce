"""How a result shows itself: a few lines at a prompt, and a small table in Jupyter."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

Rows = list[list[str]]
"""A table of text, with its heading first."""

_WIDTH = 100


class Summarised:
    """A dataclass that derives from this must be declared with `repr=False`."""

    def summary(self) -> tuple[str, Rows]:
        """A sentence or two, and a small table."""
        raise NotImplementedError

    def __repr__(self) -> str:
        words, rows = self.summary()
        return f"{textwrap.fill(words, _WIDTH)}\n{aligned(rows)}"

    def _repr_html_(self) -> str:
        words, (heading, *rows) = self.summary()
        body = "".join(_row("td", row) for row in rows)
        return (
            f"<div><p>{escape(words)}</p><table><thead>{_row('th', heading)}</thead><tbody>{body}</tbody></table></div>"
        )


@dataclass(frozen=True, repr=False)
class Summary(Summarised):
    """A summary that stands alone, for a result that cannot derive from `Summarised`."""

    words: str
    rows: Rows

    def summary(self) -> tuple[str, Rows]:
        return self.words, self.rows


def aligned(rows: Rows) -> str:
    widths = [max(map(len, column)) for column in zip(*rows)]
    return "\n".join("  ".join(map(str.rjust, row, widths)) for row in rows)


def _row(tag: str, cells: Sequence[str]) -> str:
    return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"
