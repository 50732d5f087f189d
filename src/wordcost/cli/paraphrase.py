"""`paraphrase pairs`, `acquire`, `train`, `evaluate` and `covariates`."""

import json
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option, Typer
from typer.core import TyperCommand

from wordcost.cli.common import Encoding, Language, SentencePerLine
from wordcost.core.errors import InputError
from wordcost.core.storage import at_home

if TYPE_CHECKING:
    from wordcost.paraphrase.resources.finding import Resources
    from wordcost.paraphrase.systems.embeddings import Encoder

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
    import pandas as pd

    from wordcost.files.export import write_tsv
    from wordcost.paraphrase.pairs import selection
    from wordcost.paraphrase.systems import description

    resources = _resources(language, resource, catalogue, "similarity")
    if corpus_type == "gold":
        summary = description.describe_gold(files, resources, encoding)
    else:
        corpus_type = corpus_type or ("speech" if {".srt", ".vtt"} & set(map(str.lower, files[0].suffixes)) else "text")
        groups = selection.read_groups(files, corpus_type, language, encoding)
        chosen = selection.choose_pairs(
            groups, corpus_type, language, min_distance=min_distance, max_distance=max_distance
        )[:limit]
        summary = description.describe([one.tokenised(language) for one in chosen], resources)
        if not as_json:
            write_tsv(pd.DataFrame(chosen), sys.stdout)
    shown = json.dumps(summary, indent=2) if as_json else "\n".join(_lines(summary))
    print(shown, file=sys.stdout if as_json or corpus_type == "gold" else sys.stderr)


@app.command()
def acquire(
    file: Annotated[Path, Argument(metavar="PAIRS", help="A table of pair_id, source, target.")],
    model: ModelFile = None,
    language: Language = "en",
    tokenised: Annotated[bool, Option("--tokenised", help="Split on spaces only.")] = False,
    paper: Annotated[bool, Option("--paper", help="Use the paper's maximum-entropy validator.")] = False,
    counts: Annotated[Path | None, Option(metavar="FILE", help="Also save the counts that covariates need.")] = None,
    embeddings: Embeddings = None,
    resource: Given = None,
    catalogue: Catalogue = True,
    encoding: Encoding = None,
) -> None:
    """Print one TSV row for each paraphrase in pairs of sentences."""
    from wordcost.files.export import write_tsv
    from wordcost.files.header import check_output
    from wordcost.paraphrase.pairs.gold import read_pairs
    from wordcost.paraphrase.validation import acquisition
    from wordcost.paraphrase.validation.model import load_model, shipped_path
    from wordcost.paraphrase.variation.counts import Counts, count_pair, write_counts

    if counts:
        check_output(counts, [file, model or file])
    sentences = read_pairs(file, language, tokenised=tokenised, encoding=encoding)
    trained, encoder = load_model(model or shipped_path(embeddings=bool(embeddings))), _encoder(embeddings)
    resources, rows, counted = _resources(language, resource, catalogue), [], Counts()
    for found in acquisition.acquire(sentences, resources, trained, encoder=encoder, paper=paper):
        rows += acquisition.paraphrase_rows(*found)
        counted.update(count_pair(*found) if counts else ())
    write_tsv(acquisition.paraphrase_table(rows), sys.stdout)
    if counts:
        write_counts(counted, language, counts)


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
    from wordcost.files.header import check_output
    from wordcost.paraphrase.validation.evaluation import read_training
    from wordcost.paraphrase.validation.model import train_model

    check_output(out, files)
    resources = _resources(language, resource, catalogue)
    gold, names = read_training(files, language, encoding)
    train_model(gold, resources, trained_on=names, encoder=_encoder(embeddings), restarts=restarts, seed=seed).save(out)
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
    from wordcost.paraphrase.pairs.gold import read_gold, usable
    from wordcost.paraphrase.validation import evaluation
    from wordcost.paraphrase.validation.model import load_model, shipped_path

    if model and (training or folds):
        raise InputError("--model is already trained.", remedy="Leave it out, or leave out --train and --folds.")
    gold, resources, encoder = (
        usable(read_gold(file, encoding)),
        _resources(language, resource, catalogue),
        _encoder(embeddings),
    )
    if training or folds:
        extra = evaluation.read_training(training or [], language, encoding)[0]
        result = evaluation.evaluate_training(
            gold, extra, resources, encoder=encoder, folds=folds, restarts=restarts, seed=seed
        )
    else:
        result = evaluation.evaluate_model(
            gold, resources, load_model(model or shipped_path(embeddings=bool(encoder))), encoder
        )
    result["resources"] = list(resources.paths)
    print(json.dumps(result, indent=2) if as_json else "\n".join(_scores(result)))


@app.command()
def covariates(
    text: Annotated[Path, Argument(help="Plain text, or a table of text_id, position, word.")],
    sentences: Annotated[list[Path] | None, Option("--pairs", metavar="FILE", help="Pairs to acquire from.")] = None,
    counts: Annotated[list[Path] | None, Option(metavar="FILE", help="What acquire --counts saved.")] = None,
    model: ModelFile = None,
    language: Language = "en",
    min_count: Annotated[int, Option(min=1, help="A word seen less often is unknown.")] = 5,
    resource: Given = None,
    catalogue: Catalogue = True,
    sentence_per_line: SentencePerLine = False,
    encoding: Encoding = None,
) -> None:
    """Print one TSV row for each word, with its lexical variation."""
    from wordcost.corpora.words import read_words
    from wordcost.files.export import write_tsv
    from wordcost.predictors.registry import score

    words = read_words(text, language=language, sentence_per_line=sentence_per_line, encoding=encoding)
    keys = {"pairs": sentences or [], "counts": counts or [], "model": model, "min_count": min_count}
    section = {"kind": "paraphrase", "resources": _given(resource), "catalogue": catalogue, **keys}
    scored = score(
        words[["text_id", "position", "word", "sentence", "language"]], {"paraphrase": section}, lexical=False
    )
    write_tsv(scored.filter(regex="^(text_id|position|word|paraphrase_.*)$"), sys.stdout)


def _given(settings: list[str] | None) -> dict[str, Path]:
    parts = [setting.partition("=") for setting in settings or []]
    if not all(path for _, _, path in parts) or len({name for name, _, _ in parts}) < len(parts):
        raise InputError("--resource takes NAME=PATH, once for each name.", remedy="For example: wordnet=dict")
    return {name: at_home(path) for name, _, path in parts}


def _resources(language: str, given: list[str] | None, catalogue: bool, purpose: str = "acquisition") -> "Resources":
    from wordcost.paraphrase.resources.finding import find_resources

    return find_resources(language, _given(given), catalogue=catalogue, purpose=purpose)


def _encoder(name: str | None) -> "Encoder | None":
    from wordcost.language.networks.hub import resolve_model
    from wordcost.paraphrase.systems.embeddings import Encoder

    return Encoder(**vars(resolve_model(name))) if name else None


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
