"""Sphinx's settings. The source folder is the repository's, so that a link works both there and in the site."""

import re
import sys
from pathlib import Path

from sphinx.ext.napoleon import GoogleDocstring

sys.path.insert(0, str(Path(__file__).parent))

from reference import functions, keys

import wordcost

project, release = "wordcost", wordcost.__version__
extensions = ["myst_nb", "sphinx.ext.autodoc"]
root_doc = "README"
include_patterns = ["README.md", "docs/**", "analyses/README.md", "data/README.md", "reports/*/*.md"]
exclude_patterns = [".*", "build", "src", "tests", "**/.ipynb_checkpoints"]
default_role = "code"
myst_heading_anchors = 3
nb_execution_mode = "off"
autodoc_member_order, autodoc_typehints = "bysource", "none"
highlight_language = "text"
smartquotes = False
html_theme, html_title = "furo", f"wordcost {release}"
html_show_copyright = html_copy_source = False
templates_path, html_additional_pages = ["."], {"index": "index.html"}

LINK = re.compile(r"\[([^][]+)\]\(([\w./-]+)\)")
GENERATED = {"docs/site/functions": functions, "docs/site/keys": keys}


def toctree(pages, caption=""):
    return "\n".join(["", "```{toctree}", ":hidden:", f":caption: {caption}" if caption else "", *pages, "```", ""])


def contents(text):
    """A part of the site for each table of pages, under the table's first heading."""
    for caption, rows in re.findall(r"^\| ([^|]+) \|.*\n\| --- .*\n((?:\| \[.*\n)+)", text, re.MULTILINE):
        pages = [f"{title} <{page}>" for title, page in re.findall(r"^\| \[(.+?)\]\((\S+)\.\w+\)", rows, re.MULTILINE)]
        yield caption, pages


def complete(app, name, source):
    """Add what plain Markdown cannot hold, and unlink folders, which a site cannot show."""
    folder = (app.srcdir / name).parent
    source[0] = LINK.sub(lambda link: link[1] if (folder / link[2]).is_dir() else link[0], source[0])
    if name == root_doc:
        for caption, pages in list(contents(source[0])):
            source[0] += toctree([*pages, *(GENERATED if caption == "Reference" else ())], caption)
    elif name == "docs/tutorials/README":
        source[0] += toctree(next(contents(source[0]))[1])
    elif name in GENERATED:
        source[0] += GENERATED[name]()
    elif name.startswith(("reports/", "data/")):
        source[0] = f"---\norphan: true\n---\n{source[0]}"


def list_arguments(app, what, name, public, options, lines):
    """The extension napoleon would also take whatever precedes a colon in a property's sentence for its type."""
    lines[:] = GoogleDocstring(lines, what="function").lines()


def setup(app):
    app.connect("autodoc-process-docstring", list_arguments)
    app.connect("source-read", complete)
