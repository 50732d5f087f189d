"""`measures` and `lines`."""

import sys
import tomllib
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from wordcost.cli.common import Decimal, Encoding, Sheet
from wordcost.cli.raw import named_columns
from wordcost.core.errors import InputError


def measures(
    files: Annotated[
        list[Path], Argument(metavar="FIXATIONS...", help="One row for each fixation; for Dundee, its folder.")
    ],
    format: Annotated[
        str, Option(help="fixations, ucl, eyelink, onestop, copco, dundee, asc, da1, or a format of word measures.")
    ] = "fixations",
    texts: Annotated[Path | None, Option(help="The texts, as `score` reads them.")] = None,
    region_mark: Annotated[str | None, Option(help="The character that marks regions in the texts.")] = None,
    first_position: Annotated[int | None, Option(help="0 if words are counted from 0.")] = None,
    areas: Annotated[Path | None, Option(help="The words' boxes, an interest-area report or DA1's regions.")] = None,
    area_unit: Annotated[str | None, Option(help="What an EyeLink area is: word or character.")] = None,
    column: Annotated[
        list[str] | None, Option(metavar="NAME=HEADER", help="Your header for a column; repeat a NAME to join several.")
    ] = None,
    regions: Annotated[
        str | None, Option(help="A kind of region, or keys as in a study: 'kind=\"window\", left=2'.")
    ] = None,
    conventions: Annotated[
        str | None, Option(help="A corpus's conventions: ucl, dundee, eyelink, onestop, copco or sideeye.")
    ] = None,
    late_first_pass: Annotated[
        bool | None, Option(help="Give a first pass to a word first reached by a regression.")
    ] = None,
    off_text_ends_pass: Annotated[bool | None, Option(help="A fixation off the text ends the first pass.")] = None,
    off_text_in_go_past: Annotated[bool | None, Option(help="Fixations off the text count towards go-past.")] = None,
    merge_below: Annotated[
        float | None, Option(metavar="MS", help="Merge shorter fixations into a close neighbour.")
    ] = None,
    merge_within: Annotated[int | None, Option(help="How close, in characters.")] = None,
    drop_below: Annotated[float | None, Option(metavar="MS", help="Drop shorter fixations.")] = None,
    drop_above: Annotated[float | None, Option(metavar="MS", help="Drop longer fixations.")] = None,
    drop_blinks: Annotated[bool | None, Option("--drop-blinks", help="Drop fixations beside a blink.")] = None,
    assign_lines: Annotated[bool | None, Option(help="Correct vertical drift, as `lines` does.")] = None,
    language: Annotated[str | None, Option(help="The texts' language.")] = None,
    encoding: Encoding = None,
    decimal: Decimal = None,
    sheet: Sheet = None,
) -> None:
    """Print one TSV row of reading measures for each participant, trial and word or region."""
    from wordcost.core.options import choose
    from wordcost.corpora.registry import READERS, load_corpus
    from wordcost.files.export import write_tsv
    from wordcost.gaze import readings

    fields = choose(format, READERS, "format").model_fields
    if language is None and "language" in fields and fields["language"].is_required():
        language = "en"
    columns = named_columns(column) or None
    corpus = load_corpus(
        format,
        path=files if len(files) > 1 else files[0],
        **_given(texts=texts, areas=areas, area_unit=area_unit, columns=columns, language=language),
        **_given(
            region_mark=region_mark, first_position=first_position, encoding=encoding, decimal=decimal, sheet=sheet
        ),
    )
    options = _given(conventions=conventions, late_first_pass=late_first_pass, off_text_ends_pass=off_text_ends_pass)
    options |= _given(off_text_in_go_past=off_text_in_go_past, merge_below=merge_below, drop_below=drop_below)
    options |= _given(
        merge_within=merge_within, drop_above=drop_above, drop_blinks=drop_blinks, assign_lines=assign_lines
    )
    write_tsv(readings.measures(corpus, regions=None if regions is None else _keys(regions), **options), sys.stdout)


def lines(
    file: Annotated[
        Path, Argument(metavar="FIXATIONS", help="A table of participant, text_id, x, y and duration; or ASC files.")
    ],
    areas: Annotated[
        Path | None, Option(help="A table of text_id, position, word, left, top, right and bottom.")
    ] = None,
    draw: Annotated[
        Path | None, Option(metavar="FILE.pdf", help="Draw each trial over its text, before and after.")
    ] = None,
    only_doubtful: Annotated[bool, Option("--only-doubtful", help="Draw just the doubtful trials.")] = False,
    discard: Annotated[bool, Option(help="Leave fixations that are not part of reading without a line.")] = True,
    column: Annotated[
        list[str] | None, Option(metavar="NAME=HEADER", help="Your header for a column; repeat a NAME to join several.")
    ] = None,
    encoding: Encoding = None,
    decimal: Decimal = None,
    sheet: Sheet = None,
) -> None:
    """Print the fixations with the line and the word that each is on, in spite of vertical drift."""
    from wordcost.files.export import write_tsv
    from wordcost.gaze.lines.assigning import ADDED, assign_table
    from wordcost.gaze.lines.reading import read_pixels

    if draw and draw.suffix.lower() != ".pdf":
        raise InputError("The drawings are the pages of a PDF file.", remedy="End its name with .pdf.", path=draw)
    options = _given(
        areas=areas, columns=column and named_columns(column), encoding=encoding, decimal=decimal, sheet=sheet
    )
    printed, fixations, boxes, where = read_pixels(file, options)
    assigned = assign_table(fixations, boxes, where, discard=discard)
    if draw:
        from wordcost.report.scanpaths import draw_lines

        draw_lines(assigned, boxes, draw, only_doubtful=only_doubtful)
    write_tsv(printed.assign(**{name: assigned[name].array for name in ADDED}), sys.stdout)


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _keys(text: str) -> dict[str, Any] | str:
    try:
        return tomllib.loads(f"keys = {{{text}}}")["keys"] if "=" in text else text
    except (ValueError, RecursionError):
        raise InputError(f"--regions {text!r} cannot be read.", remedy="""Write 'kind="window", left=2'.""") from None
