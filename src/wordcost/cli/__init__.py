"""The command line: argument parsing and printing only. Commands import what they need when they run."""

import gc
import io
import logging
import sys
import warnings
from typing import Annotated, Any

import typer

from wordcost.cli import anaphora, data, gaze, models, paraphrase, planning, raw, studies, training, words
from wordcost.core.errors import WordcostError, WordcostWarning
from wordcost.version import __version__

app = typer.Typer(
    help="Does a model's measure of difficulty explain reading times? Start with: wordcost demo",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
_ANALYSING = (
    studies.demo,
    studies.sample,
    studies.init,
    studies.run,
    studies.report,
    studies.archive,
    models.fit,
    models.pool,
    words.score,
    words.explain,
    gaze.measures,
)
_EXPERIMENTS = (raw.read, gaze.lines, planning.match, planning.power)
for command in (*_ANALYSING, *_EXPERIMENTS, training.grammar, training.ngram, training.vectors):
    app.command()(command)
app.command("next")(words.next_words)
app.add_typer(anaphora.app, name="anaphora")
app.add_typer(paraphrase.app, name="paraphrase")
app.add_typer(data.app, name="data")


def _print_version(asked: bool) -> None:
    if asked:
        print(f"wordcost {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


def main(arguments: list[str] | None = None) -> None:
    """Run a command. A user's mistake gives one message and exit status 2."""
    # At Python's default, a seventh of the demo's time goes on searching the imported libraries for garbage.
    gc.set_threshold(20_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    log, handler, shown = logging.getLogger("wordcost"), logging.StreamHandler(), set[str]()

    def show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
        if str(message) not in shown:
            shown.add(str(message))
            print(f"Warning: {message}", file=sys.stderr)

    def is_new(record: logging.LogRecord) -> bool:
        """An indented line is a step of the one above it, and may come again."""
        message = record.getMessage()
        repeated = message in shown and not message.startswith(" ")
        shown.add(message)
        return not repeated

    handler.addFilter(is_new)
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        with warnings.catch_warnings(action="always", category=WordcostWarning):
            warnings.showwarning = show_warning
            app(arguments, prog_name="wordcost")
    except WordcostError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
    finally:
        log.removeHandler(handler)
