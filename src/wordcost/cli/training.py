"""`grammar`, `ngram` and `vectors`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from wordcost.cli.common import Encoding, Language, SentencePerLine


def grammar(
    files: Annotated[
        list[str],
        Argument(
            metavar="FILES...", help="Trees (brackets or XML): files, folders or archives; or masc, gum, sequoia."
        ),
    ],
    out: Annotated[Path, Option(metavar="FILE", help="The grammar to write; compressed if it ends in .gz.")],
    terminals: Annotated[str, Option(help="What the grammar predicts: words or tags.")] = "words",
    parent: Annotated[bool, Option("--parent", help="Mark each phrase with its parent's label.")] = False,
    markov: Annotated[int | None, Option(metavar="N", help="Let each child depend on its last N sisters only.")] = None,
    functions: Annotated[bool, Option("--functions", help="Keep function tags, as in NP-SBJ.")] = False,
    traces: Annotated[bool, Option("--traces", help="Keep empty elements, as empty rules.")] = False,
    language: Annotated[str | None, Option(help="en or fr; by default read off the trees' labels.")] = None,
    encoding: Encoding = None,
) -> None:
    """Estimate a probabilistic context-free grammar from a treebank."""
    from wordcost.tools.grammar import train_grammar

    keys: dict[str, Any] = {
        "terminals": terminals,
        "parent": parent,
        "markov": markov,
        "functions": functions,
        "traces": traces,
    }
    train_grammar(files, out, language=language, encoding=encoding, **keys)
    print(f"Wrote {out}")


def ngram(
    files: Annotated[list[Path], Argument(metavar="FILES...", help="Training text.")],
    out: Annotated[Path, Option(metavar="FILE", help="The ARPA file to write; compressed if it ends in .gz.")],
    order: Annotated[int, Option(help="The n, from 1 to 6.")] = 3,
    language: Language = "en",
    sentence_per_line: SentencePerLine = False,
    encoding: Encoding = None,
) -> None:
    """Estimate a Kneser-Ney n-gram model from text."""
    from wordcost.tools.ngram import train_ngram

    train_ngram(files, out, language=language, order=order, sentence_per_line=sentence_per_line, encoding=encoding)
    print(f"Wrote {out}")


def vectors(
    files: Annotated[list[Path], Argument(metavar="FILES...", help="Training text.")],
    out: Annotated[Path, Option(metavar="FILE", help="The vectors to write; compressed if it ends in .gz.")],
    dimensions: Annotated[int, Option(help="How many of the commonest words count as contexts.")] = 500,
    language: Language = "en",
    sentence_per_line: SentencePerLine = False,
    encoding: Encoding = None,
) -> None:
    """Estimate word vectors from the words that occur near each word in a text."""
    from wordcost.tools.vectors import train_vectors

    train_vectors(
        files, out, language=language, dimensions=dimensions, sentence_per_line=sentence_per_line, encoding=encoding
    )
    print(f"Wrote {out}")
