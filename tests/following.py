"""Follow a tutorial as its reader would: save its files, type its commands, and look at what it shows."""

import html
import os
import re
import shlex
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from browser import chromium_command
from helpers import ROOT
from PIL import Image

import wordcost

TUTORIALS = ROOT / "docs" / "tutorials"
REMAKING = os.environ.get("WORDCOST_REMAKE_PICTURES") == "1"
_STEP = re.compile(r"^```(\w+)\n(.*?)^```|^> ([^\n]*)|^!\[[^]]*\]\(pictures/([^)]+)\.png\)", re.DOTALL | re.MULTILINE)
_SAVED = re.compile(r"# (Add to )?(\S+)\n(.*)", re.DOTALL)
_WIDEST = 1100


def plain(text):
    return " ".join(text.split())


@dataclass
class Reader:
    """`printed` is what the last command showed, and `has_failed` that it gave an error which the page must quote."""

    cli: Any
    page: str = ""
    printed: str = ""
    has_failed: bool = False
    folder: Path | None = None
    names: dict = field(default_factory=dict)

    def follow(self, page):
        """A block that starts with `# NAME` is a file, any other `text` is output, and a quotation is the report's."""
        self.page = page
        for language, code, quoted, picture in _STEP.findall(self.source()):
            if quoted:
                assert plain(quoted) in self.report(), quoted
            elif picture:
                self.look_at(picture.removeprefix(f"{page}-"), TUTORIALS / "pictures" / f"{picture}.png")
            elif language == "latex":
                Path("paper.tex").write_text(code, "utf-8")
            elif language == "python":
                exec(code, self.names)
            elif language == "sh":
                for line in code.splitlines():
                    self.type(line)
            elif saved := _SAVED.match(code):
                with Path(saved[2]).open("a" if saved[1] else "w", encoding="utf-8") as file:
                    file.write(saved[3])
            else:
                assert all(plain(line) in plain(self.printed) for line in code.splitlines()), self.printed
                self.has_failed &= not code.startswith("Error: ")
        assert not self.has_failed, self.printed
        return self

    def source(self):
        return (TUTORIALS / f"{self.page}.md").read_text("utf-8")

    def says(self, words):
        """The page's prose must have these words, which a test builds from what it found."""
        assert words in plain(self.source()), words

    def type(self, line):
        assert not self.has_failed, self.printed
        command, _, target = line.partition(" > ")
        program, *arguments = shlex.split(command)
        assert program == "wordcost"
        outcome = self.cli(*arguments)
        self.printed, self.has_failed = outcome.out + outcome.err, outcome.status != 0
        if target:
            Path(target).write_text(outcome.out, "utf-8")
        if arguments[0] == "run":
            self.folder = Path(arguments[1]).parent / "results"

    @property
    def results(self):
        return wordcost.Results.load(self.folder)

    def report(self):
        page = re.sub(r"(?s)<(script|style)\b.*?</\1>", "", (self.folder / "report.html").read_text("utf-8"))
        return plain(html.unescape(re.sub("<[^>]*>", "", page)))

    def look_at(self, name, picture):
        """A picture is a file that a command wrote, the report's first screen, or one of the report's figures."""
        if written := list(Path().glob(f"{name}.p[nd][gf]")):
            [source] = written
        elif name == "report":
            source = self.folder / "report.html"
            assert source.exists()
        else:
            [figure] = [key for key in self.results.figures if key.endswith(f"-{name}")]
            source = self.folder / "figures" / f"{figure}.png"
        if REMAKING:
            _store(source, picture)
        assert picture.exists(), "Remake the pictures, as docs/contributing.md says."


def _store(source, picture):
    shot = Path("shot.png").resolve()
    if source.suffix == ".html":
        command = chromium_command(shot.parent, "hide-scrollbars", "window-size=1000,760", f"screenshot={shot}")
        subprocess.run([*command, source.resolve().as_uri()], check=True, capture_output=True)
    elif source.suffix == ".pdf":
        subprocess.run(["pdftoppm", "-png", "-singlefile", source, shot.with_suffix("")], check=True)
    with Image.open(source if source.suffix == ".png" else shot) as image:
        small = image.convert("RGB")
    small.thumbnail((min(_WIDEST, small.width * 2 // 3) if source.suffix == ".png" else _WIDEST, _WIDEST))
    small.quantize(128, Image.Quantize.FASTOCTREE).save(picture, optimize=True)
