"""One way for a result to show itself, in a terminal and in a notebook."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from html import escape


class Summarised(ABC):
    """A result with a few `lines`, and perhaps a table and notes below them. A dataclass needs `repr=False`."""

    @abstractmethod
    def lines(self) -> Sequence[str]: ...

    def table_rows(self) -> Sequence[Sequence[str]]:
        """Each row is a label, and then its figures in words."""
        return ()

    def footnotes(self) -> Sequence[str]:
        return ()

    def __repr__(self) -> str:
        rows = self.table_rows()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        table = ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        return "\n".join([*self.lines(), *table, *self.footnotes()])

    def _repr_html_(self) -> str:
        lines = "".join(f"<p>{escape(line)}</p>" for line in self.lines())
        rows = "".join(
            f"<tr><th>{escape(label)}</th>{''.join(f'<td>{escape(cell)}</td>' for cell in cells)}</tr>"
            for label, *cells in self.table_rows()
        )
        notes = "".join(f"<li>{escape(note)}</li>" for note in self.footnotes())
        body = lines + (f"<table>{rows}</table>" if rows else "") + (f"<ul>{notes}</ul>" if notes else "")
        return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'
