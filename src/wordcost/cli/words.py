"""`score`, `next` and `explain`."""

import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from wordcost.cli.common import Encoding, Language, SentencePerLine
from wordcost.core.errors import InputError

Text = Annotated[
    Path, Argument(help="Plain text (a blank line separates texts), or a table of text_id, position, word.")
]
Tags = Annotated[str | None, Option(metavar="COLUMN", help="Parse this column's tags, in place of the words.")]


def score(
    text: Text,
    language: Language = "en",
    lm: Annotated[str | None, Option(metavar="NAME", help="A causal language model: a hub name or a folder.")] = None,
    ngram: Annotated[Path | None, Option(metavar="FILE", help="An n-gram model in ARPA format.")] = None,
    grammar: Annotated[Path | None, Option(metavar="FILE", help="A probabilistic context-free grammar.")] = None,
    vectors: Annotated[Path | None, Option(metavar="FILE", help="Word vectors, for semantic distances.")] = None,
    lexical: Annotated[bool, Option("--lexical", help="Add length and log_frequency.")] = False,
    sentence_per_line: SentencePerLine = False,
    boundary_correction: Annotated[
        bool, Option(help="Correct for spaces at the start of tokens, or give plain sums.")
    ] = True,
    context: Annotated[str, Option(help="What --lm sees: text, sentence, or a number of words.")] = "text",
    window: Annotated[int | None, Option(help="How many tokens --lm reads at once.")] = None,
    renyi: Annotated[float | None, Option(metavar="ALPHA", help="Add --lm's Rényi entropy of this order.")] = None,
    temperature: Annotated[list[float] | None, Option(help="Add --lm's surprisal at this temperature.")] = None,
    layer: Annotated[list[int] | None, Option(help="Add --lm's surprisal from this layer, from 1.")] = None,
    erasure: Annotated[float | None, Option(metavar="RATE", help="Add --lm's surprisal after words are lost.")] = None,
    attention: Annotated[bool, Option("--attention", help="Add the entropy and moves of --lm's attention.")] = False,
    masked: Annotated[str | None, Option(metavar="NAME", help="A masked model, which reads each sentence.")] = None,
    incremental: Annotated[bool, Option("--incremental", help="Hide from --masked all that follows a token.")] = False,
    prefix: Annotated[str, Option(metavar="TEXT", help="Context for --lm or --masked that is not scored.")] = "",
    locality: Annotated[bool, Option("--locality", help="Add integration and storage costs.")] = False,
    annotation: Annotated[
        list[Path] | None, Option(metavar="FILE", help="The text's parse in CoNLL-U, for --locality.")
    ] = None,
    nodes: Annotated[bool, Option("--nodes", help="Add node counts and depth from --grammar's parses.")] = False,
    trees: Annotated[list[Path] | None, Option(metavar="FILE", help="Add them from the text's own trees.")] = None,
    tags: Tags = None,
    encoding: Encoding = None,
) -> None:
    """Print one TSV row for each word, with its surprisal in bits and its memory costs."""
    from wordcost.annotation.formats import is_annotated, read_documents
    from wordcost.corpora.words import read_words
    from wordcost.files.export import write_tsv
    from wordcost.predictors import registry
    from wordcost.predictors.knowledge.parsed import by_name, words_of

    if lm is None and (context != "text" or not boundary_correction or window is not None or renyi is not None):
        cause = "--context, --window, --renyi and --no-boundary-correction are about a language model."
        raise InputError(cause, remedy="Name one with --lm.")
    if grammar is None and (tags or (nodes and not trees)):
        raise InputError(f"--{'tags' if tags else 'nodes'} is about a grammar.", remedy="Name one with --grammar.")
    for option, is_given, needed, is_there in (
        ("--temperature, --layer, --erasure or --attention", temperature or layer or erasure or attention, "--lm", lm),
        ("--incremental", incremental, "--masked", masked),
        ("--prefix", prefix, "--lm or --masked", lm or masked),
        ("--annotation", annotation, "--locality", locality),
    ):
        if is_given and not is_there:
            raise InputError(f"{option} has no effect without {needed}.", remedy=f"Add {needed}.")
    predictors: dict[str, dict[str, Any]] = {}
    if lm is not None:
        reading = {"model": lm, "context": context, "window": window, "prefix": prefix}
        others = {"renyi": renyi, "temperatures": temperature or [], "layers": layer or [], "erasure": erasure}
        predictors["lm"] = {"kind": "language-model", "boundary_correction": boundary_correction} | reading | others
        if attention:
            predictors["attention"] = {"kind": "attention"} | reading
    if masked is not None:
        predictors["masked"] = {"kind": "masked-model", "model": masked, "incremental": incremental, "prefix": prefix}
    if ngram is not None:
        predictors["ngram"] = {"kind": "ngram", "model": ngram, "encoding": encoding}
    if grammar is not None:
        predictors["pcfg"] = {"kind": "pcfg", "grammar": grammar, "tags": tags}
    if vectors is not None:
        predictors["semantic"] = {"kind": "semantic", "vectors": vectors, "encoding": encoding}
    if nodes or trees:
        source = {"trees": trees} if trees else {"syntax": {"grammar": grammar, "tags": tags}}
        predictors["nodes"] = {"kind": "nodes"} | source
    if locality and not annotation and is_annotated(text, encoding):
        words, annotation = words_of(by_name(read_documents([text], encoding)), language), [text]
    else:
        words = read_words(text, language=language, sentence_per_line=sentence_per_line, encoding=encoding)
    if locality:
        predictors["locality"] = {"kind": "locality", "annotation": annotation or []}
    words = words[words.columns.intersection(["text_id", "position", "word", "start", "sentence", "language", tags])]
    scored = registry.score(words, predictors, lexical=lexical)
    added = scored.columns.drop([*words.columns, "end", "sentence", "sentence_position"])
    write_tsv(scored[["text_id", "position", "word", *added]], sys.stdout)


def next_words(
    text: Text,
    lm: Annotated[str, Option(metavar="NAME", help="A causal language model: a hub name or a folder.")],
    position: Annotated[int | None, Option(help="The word to predict, from 1; by default one after the last.")] = None,
    text_id: Annotated[str | None, Option(help="Which text; by default each.")] = None,
    top: Annotated[int, Option(help="How many words to show.")] = 10,
    prefix: Annotated[str, Option(metavar="TEXT", help="Context that comes before each text.")] = "",
    language: Language = "en",
    sentence_per_line: SentencePerLine = False,
    encoding: Encoding = None,
) -> None:
    """Print the words that a language model finds likeliest at one place."""
    from wordcost.corpora.words import read_words
    from wordcost.files.export import write_tsv
    from wordcost.tools import continuations

    words = read_words(text, language=language, sentence_per_line=sentence_per_line, encoding=encoding)
    write_tsv(continuations.next_words(words, position, text_id=text_id, top=top, model=lm, prefix=prefix), sys.stdout)


def explain(
    text: Text,
    grammar: Annotated[Path, Option(metavar="FILE", help="A probabilistic context-free grammar.")],
    position: Annotated[int, Option(help="The word's place in its text, from 1.")],
    text_id: Annotated[str | None, Option(help="Which text; by default the first.")] = None,
    top: Annotated[int, Option(help="How many analyses to show.")] = 5,
    language: Language = "en",
    tags: Tags = None,
    sentence_per_line: SentencePerLine = False,
    encoding: Encoding = None,
) -> None:
    """Print a grammar's most probable partial analyses just before a word and just after it."""
    from wordcost.corpora.words import read_words
    from wordcost.files.export import write_tsv
    from wordcost.tools.grammar import explain_word

    words = read_words(text, language=language, sentence_per_line=sentence_per_line, encoding=encoding)
    write_tsv(explain_word(words, position, text_id=text_id, top=top, grammar=grammar, tags=tags), sys.stdout)
