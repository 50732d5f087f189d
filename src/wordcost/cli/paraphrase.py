"""`paraphrase pairs`, `acquire`, `train`, `evaluate` and `covariates`."""

import json
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer
from typer.core import TyperCommand

from wordcost.cli.common import Encoding, Language, SentencePerLine
from wordcost.core.errors import InputError
from wordcost.core.storage import at_home

app = Typer(help="Acquire paraphrases, and measure lexical variation.", no_args_is_help=True, rich_markup_mode=None)

Given = Annotated[list[str] | None, Option("--resource", metavar="NAME=PATH", help="A resource of your own choosing.")]
Catalogue = Annotated[bool, Option(help="Also use the catalogue's resources that are on this computer.")]
Embeddings = Annotated[str | None, Option(metavar="NAME", help="Add the fifth system: google-bert/bert-base-uncased.")]
ModelFile = Annotated[Path | None, Option(metavar="FILE", help="A trained model, in place of the shipped one.")]
Restarts = Annotated[int, Option(min=0, max=10_000, help="Random restarts in tuning the edits.")]
Seed = Annotated[int, Option(min=0, max=2**32 - 1, help="The same seed gives the same result.")]
Distance = Option(min=0, max=1, help="Of the edit distance in words, as a share of the longer sentence.")


@app.command()
def pairs(
    files: Annotated[list[Path], Argument(metavar="FILES...", help="See --type.")],
    corpus_type: Annotated[
        str | None,
        Option(
            "--type",
            help="text (the default) or scene: files that match line by line, or a table of group, text. "
            "event: a table of group, date, text. speech: two subtitle files. "
            "gold: describe an annotated file, and its agreement with a second.",
        ),
    ] = None,
    language: Language = "en",
    limit: Annotated[int | None, Option(min=1, help="Keep only so many pairs.")] = None,
    min_distance: Annotated[float, Distance] = 0.1,
    max_distance: Annotated[float | None, Distance] = None,
    as_json: Annotated[bool, Option("--json", help="Print the statistics in place of the pairs.")] = False,
    resource: Given = None,
    catalogue: Catalogue = True,
    encoding: Encoding = None,
) -> None:
    """Choose pairs of related sentences, and describe them."""
    from wordcost.files.export import write_tsv
    from wordcost.paraphrase.pairs.gold import read_pairs
    from wordcost.paraphrase.resources.finding import find_resources
    from wordcost.paraphrase.systems import description
    from wordcost.tools.paraphrases import pair_sentences

    resources = find_resources(language, _given(resource), catalogue=catalogue, purpose="similarity")
    if corpus_type == "gold":
        summary = description.describe_gold(files, resources, encoding)
    else:
        limits: dict[str, Any] = {"limit": limit, "min_distance": min_distance, "max_distance": max_distance}
        chosen = pair_sentences(files, corpus_type=corpus_type, language=language, encoding=encoding, **limits)
        summary = description.describe(read_pairs(chosen, language), resources)
        if not as_json:
            write_tsv(chosen, sys.stdout)
    shown = json.dumps(summary, indent=2) if as_json else "\n".join(_lines(summary))
    print(shown, file=sys.stdout if as_json or corpus_type == "gold" else sys.stderr)


@app.command()
def acquire(
    file: Annotated[Path, Argument(metavar="PAIRS", help="A table of pair_id, source, target.")],
    model: ModelFile = None,
    language: Language = "en",
    tokenised: Annotated[bool, Option("--tokenised", help="Split on spaces only.")] = False,
    paper: Annotated[bool, Option("--paper", help="Use the paper's maximum-entropy validator.")] = False,
    contrasts: Annotated[bool, Option("--contrasts", help="Also list the phrases that contrast.")] = False,
    counts: Annotated[Path | None, Option(metavar="FILE", help="Also save the counts that covariates need.")] = None,
    embeddings: Embeddings = None,
    resource: Given = None,
    catalogue: Catalogue = True,
    encoding: Encoding = None,
) -> None:
    """Print one TSV row for each paraphrase in pairs of sentences."""
    from wordcost.files.export import write_tsv
    from wordcost.tools.paraphrases import acquire_paraphrases

    keys = _shared(language, embeddings, resource, catalogue, encoding)
    found = acquire_paraphrases(
        file, model=model, tokenised=tokenised, paper=paper, contrasts=contrasts, counts=counts, **keys
    )
    write_tsv(found, sys.stdout)


@app.command()
def train(
    files: Annotated[list[Path], Argument(metavar="GOLD...", help="Sentence pairs with links.")],
    out: Annotated[Path, Option(metavar="FILE", help="The model to write, as JSON.")],
    language: Language = "en",
    embeddings: Embeddings = None,
    resource: Given = None,
    catalogue: Catalogue = True,
    restarts: Restarts = 100,
    seed: Seed = 0,
    encoding: Encoding = None,
) -> None:
    """Tune the edits and train the validators."""
    from wordcost.tools.paraphrases import train_paraphrases

    train_paraphrases(
        files, out, restarts=restarts, seed=seed, **_shared(language, embeddings, resource, catalogue, encoding)
    )
    print(f"Wrote {out}")


class _SeveralTrainingFiles(TyperCommand):
    """After GOLD, `--train a b` means `--train a --train b`, which is all that the parser knows."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        spread: list[str] = []
        gold_is_last = all(one.startswith("-") for one in args[: args.index("--train")]) if "--train" in args else True
        for argument in args:
            listing = spread[-2:-1] == ["--train"] and not gold_is_last and not argument.startswith("-")
            spread += ["--train", argument] if listing else [argument]
        return super().parse_args(ctx, spread)


@app.command(cls=_SeveralTrainingFiles)
def evaluate(
    file: Annotated[Path, Argument(metavar="GOLD", help="Sentence pairs with links.")],
    training: Annotated[list[Path] | None, Option("--train", metavar="GOLD...", help="Train on these first.")] = None,
    folds: Annotated[int | None, Option(min=2, max=100, help="Cross-validate; --train adds to every fold.")] = None,
    model: ModelFile = None,
    language: Language = "en",
    embeddings: Embeddings = None,
    resource: Given = None,
    catalogue: Catalogue = True,
    restarts: Restarts = 100,
    seed: Seed = 0,
    encoding: Encoding = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
) -> None:
    """Score every system against gold links, by ParaMetric."""
    from wordcost.tools.paraphrases import evaluate_paraphrases

    keys = _shared(language, embeddings, resource, catalogue, encoding)
    result = evaluate_paraphrases(
        file, train=training or (), folds=folds, model=model, restarts=restarts, seed=seed, **keys
    )
    print(json.dumps(result, indent=2) if as_json else "\n".join(_scores(result)))


@app.command()
def covariates(
    text: Annotated[Path, Argument(help="Plain text, or a table of text_id, position, word.")],
    sentences: Annotated[list[Path] | None, Option("--pairs", metavar="FILE", help="Pairs to acquire from.")] = None,
    counts: Annotated[list[Path] | None, Option(metavar="FILE", help="What acquire --counts saved.")] = None,
    model: ModelFile = None,
    language: Language = "en",
    min_count: Annotated[int, Option(min=1, help="A word seen less often is unknown.")] = 5,
    in_context: Annotated[bool | None, Option(help="Count only the alternatives that fit each occurrence.")] = None,
    neural: Annotated[bool, Option("--neural", help="Also check each alternative with an encoder.")] = False,
    min_fit: Annotated[float | None, Option(min=0, max=1, help="The least chance that an alternative fits.")] = None,
    language_model: Annotated[str | None, Option(metavar="NAME", help="Split this model's surprisal in two.")] = None,
    alternatives: Annotated[bool, Option("--alternatives", help="Print a row for each alternative instead.")] = False,
    resource: Given = None,
    catalogue: Catalogue = True,
    sentence_per_line: SentencePerLine = False,
    encoding: Encoding = None,
) -> None:
    """Print one TSV row for each word, with its lexical variation."""
    from wordcost.corpora.words import read_words
    from wordcost.files.export import write_tsv
    from wordcost.tools.paraphrases import lexical_variation, word_alternatives

    words = read_words(text, language=language, sentence_per_line=sentence_per_line, encoding=encoding)
    words = words.filter(["text_id", "position", "word", "start", "end", "sentence", "language"])
    keys: dict[str, Any] = {"pairs": sentences, "counts": counts, "model": model, "min_count": min_count}
    keys |= {"neural": neural, "min_fit": min_fit, "language_model": language_model, "in_context": in_context}
    given = {key: value for key, value in keys.items() if value is not None}
    given |= {"resources": _given(resource), "catalogue": catalogue}
    if alternatives:
        write_tsv(word_alternatives(words, **given), sys.stdout)
    else:
        write_tsv(lexical_variation(words, **given).filter(regex="^(text_id|position|word|paraphrase_.*)$"), sys.stdout)


def _given(settings: list[str] | None) -> dict[str, Path]:
    parts = [setting.partition("=") for setting in settings or []]
    if not all(path for _, _, path in parts) or len({name for name, _, _ in parts}) < len(parts):
        raise InputError("--resource takes NAME=PATH, once for each name.", remedy="For example: wordnet=dict")
    return {name: at_home(path) for name, _, path in parts}


def _shared(
    language: str, embeddings: str | None, resource: list[str] | None, catalogue: bool, encoding: str | None
) -> dict[str, Any]:
    keys = {"language": language, "embeddings": embeddings, "catalogue": catalogue, "encoding": encoding}
    return keys | {"resources": _given(resource)}


def _lines(summary: dict[str, Any]) -> Iterable[str]:
    def shown(value: Any) -> str:
        if isinstance(value, dict):
            return ", ".join(f"{name} {shown(inner)}" for name, inner in value.items())
        return f"{value:.3f}" if isinstance(value, float) else "none" if value is None else f"{value:,}"

    return (f"{name}: {shown(value)}" for name, value in summary.items())


def _scores(result: dict[str, Any]) -> Iterable[str]:
    yield f"{result['n_pairs']:,} sentence pairs, scored by {result['scored_by']}\n"
    yield f"{'':12}{'atomic P':>9}{'R':>7}{'F':>7}{'all pairs P':>14}{'R':>7}{'F':>7}"
    for name, scores in result["systems"].items():
        values = [100 * value for measure in scores.values() for value in measure.values()]
        yield f"{name:12}" + "".join(
            f"{value:{width}.1f}" for value, width in zip(values, (9, 7, 7, 14, 7, 7), strict=True)
        )
    yield "\nSure paraphrases by automatic type"
    yield from _lines(result["types"])
