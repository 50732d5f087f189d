"""Tables and text as Markdown."""

import re

from wordcost.report.style.table import Table
from wordcost.report.style.wording import printable
from wordcost.report.voice.messages import say


def escape(text: str) -> str:
    r"""Text that no dialect reads as emphasis, HTML, mathematics, a link, a citation or the end of a cell.

    >>> print(escape("<b> a_b $x$"))
    \<b\> a\_b \$x\$
    """
    return re.sub(r"([\\`*_{}\[\]<>#|$~^&@])", r"\\\1", printable(text))


def text(sections: dict[str, dict[str, list[str]]]) -> str:
    """Paragraphs under their headings and subheadings. An empty subheading is left out."""
    lines = []
    for title, parts in sections.items():
        lines.append(f"## {title}")
        for subtitle, paragraphs in parts.items():
            lines += [*([f"### {subtitle}"] if subtitle else []), *map(escape, paragraphs)]
    return "\n\n".join(lines) + "\n"


def table(one: Table, caption: str) -> str:
    """A pipe table between its title and its note."""
    rule = [":---"] * one.n_text + ["---:"] * (len(one.headers) - one.n_text)
    headers = [f"*{header}*" if header in one.symbols() else escape(header) for header in one.headers]
    lines = [f"| {' | '.join(cells)} |" for cells in (headers, rule, *(map(escape, row) for row in one.rows))]
    note = [f"*{say('Note.')}* {escape(one.note)}"] if one.note else []
    return "\n\n".join([f"*{escape(caption)}*", "\n".join(lines), *note]) + "\n"
