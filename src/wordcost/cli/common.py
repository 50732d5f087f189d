"""Options that several commands share."""

from typing import Annotated

from typer import Option

Language = Annotated[str, Option(help="The text's language: en or fr.")]
SentencePerLine = Annotated[bool, Option("--sentence-per-line", help="Take each line as one sentence.")]
Encoding = Annotated[str | None, Option(help="The file's encoding, if it is not UTF-8 or UTF-16 (such as cp1252).")]
Decimal = Annotated[str | None, Option(help="The decimal mark, where a number such as 1,234 leaves it in doubt.")]
Sheet = Annotated[str | None, Option(help="The sheet of an Excel workbook.")]
