"""Tables and text as Markdown."""

import re

from wordcost.report.style.table import Table
from wordcost.report.style.wording import printable


def escape(text: str) -> str:
    r"""Text that no dialect reads as emphasis, HTML, mathematics, a link, a citation or the end of a cell.

    >>> print(escape("<b> a_b $x$"))
    \<b\> a\_b \$x\$
    """
    return re.sub(r"([\\`*_{}\[\]<>#|$~^&@])", r"\\\1", printable(text))


def text(sections: dict[str, list[str]]) -> str:
    """Paragraphs under their headings."""
    return "\n\n".join(line for title, own in sections.items() for line in (f"## {title}", *map(escape, own))) + "\n"


def table(one: Table, caption: str) -> str:
    """A pipe table between its caption and its note."""
    rule = [":---"] * one.n_text + ["---:"] * (len(one.headers) - one.n_text)
    lines = [
        f"| {' | '.join(cells)} |"
        for cells in (map(escape, one.headers), rule, *(map(escape, row) for row in one.rows))
    ]
    return "\n\n".join(filter(None, [escape(caption), "\n".join(lines), escape(one.note)])) + "\n"
