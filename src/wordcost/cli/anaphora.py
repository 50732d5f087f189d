"""`anaphora train`, `evaluate`, `cost`, `explain` and `coefficients`."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any, cast

from typer import Argument, Option, Typer

from wordcost.cli.common import Encoding, Language
from wordcost.core.errors import InputError

app = Typer(help="Pronoun resolution and its cost.", no_args_is_help=True, rich_markup_mode=None)

Files = Annotated[
    list[str],
    Argument(
        metavar="FILES...",
        help="CoNLL-U, CoNLL-2012 or ANCOR files, folders or archives; or names from `wordcost data list`.",
    ),
]
Text = Annotated[str, Argument(help="Plain text (a blank line separates texts), a words table, or annotated files.")]
ModelFile = Annotated[Path | None, Option("--model", metavar="MODEL", help="In place of the model that ships.")]
Annotation = Annotated[
    str | None, Option(metavar="FILE", help="The text's parse and perhaps coreference, not spaCy's.")
]
GoldChains = Annotated[bool, Option("--gold-chains", help="Take the chains of the text so far from the annotation.")]
Incremental = Annotated[
    bool, Option("--incremental/--whole-sentence", help="Use nothing to the right of a pronoun, or all its sentence.")
]
Without = Annotated[
    list[str] | None,
    Option(metavar="GROUP", help="Switch off agreement, syntax, accessibility, centering or coherence. Repeatable."),
]
Causality = Annotated[Path | None, Option(metavar="FILE", help="Your own verb norms: a table of verb and bias.")]
LanguageModel = Annotated[
    str | None, Option("--lm", metavar="NAME", help="Superseded by --neural: a model to score the candidates.")
]
Neural = Annotated[bool, Option("--neural", help="Use the resolver that reads with a language model.")]
PairWindow = Annotated[int, Option(help="The mentions that the pair model weighs.")]
FigureFile = Annotated[Path | None, Option("--figure", metavar="FILE", help="Also draw it, as PNG, SVG or PDF.")]


def _figures(path: Path) -> Any:
    from wordcost.report import pronouns

    pronouns.check_figure_path(path)
    return pronouns


def _keys(
    annotation: str | None, gold_chains: bool, without: list[str] | None, lm: str | None, **rest: Any
) -> dict[str, Any]:
    chains = "gold" if gold_chains else "own"
    return {"annotation": annotation or [], "chains": chains, "without": without or [], "language_model": lm} | rest


@app.command()
def cost(
    text: Text,
    language: Language = "en",
    incremental: Incremental = True,
    annotation: Annotation = None,
    gold_chains: GoldChains = False,
    model: ModelFile = None,
    without: Without = None,
    causality: Causality = None,
    lm: LanguageModel = None,
    pair_window: PairWindow = 10,
    figure: FigureFile = None,
    encoding: Encoding = None,
    neural: Neural = False,
) -> None:
    """Print one TSV row for each referring third-person pronoun. The figure shows those of the first text."""
    from wordcost.files.export import write_tsv
    from wordcost.tools.pronouns import pronoun_costs

    figures = figure and _figures(figure)
    keys = _keys(annotation, gold_chains, without, lm, causality=causality, pair_window=pair_window, neural=neural)
    costs = pronoun_costs(text, language=language, encoding=encoding, model=model, incremental=incremental, **keys)
    write_tsv(costs, sys.stdout)
    if figures and len(costs):
        figures.save_figure(figures.cost_figure(costs), figure)


@app.command()
def explain(
    text: Text,
    position: Annotated[int | None, Option(help="The pronoun's word, from 1. By default, the hardest.")] = None,
    text_id: Annotated[str | None, Option(help="Its text. By default, the first.")] = None,
    language: Language = "en",
    incremental: Incremental = True,
    annotation: Annotation = None,
    gold_chains: GoldChains = False,
    model: ModelFile = None,
    without: Without = None,
    causality: Causality = None,
    lm: LanguageModel = None,
    pair_window: PairWindow = 10,
    figure: FigureFile = None,
    encoding: Encoding = None,
    neural: Neural = False,
) -> None:
    """Print one pronoun's candidates with their probabilities, as TSV. Its context goes to standard error."""
    from wordcost.files.export import write_tsv
    from wordcost.tools.pronouns import explain_pronoun

    figures = figure and _figures(figure)
    keys = _keys(annotation, gold_chains, without, lm, causality=causality, pair_window=pair_window, neural=neural)
    keys |= {"model": model, "incremental": incremental}
    found = explain_pronoun(text, position, text_id=text_id, language=language, encoding=encoding, **keys)
    start, end = found.offsets
    print(f"{found.text[max(start - 150, 0) : start]}[{found.text[start:end]}]", file=sys.stderr)
    print(", ".join(f"{name} {value:.3g}" for name, value in found.costs.items() if value >= 0), file=sys.stderr)
    write_tsv(found.candidates, sys.stdout)
    if figures:
        figures.save_figure(figures.context_figure(found), figure)


@app.command()
def train(
    files: Files,
    out: Annotated[Path, Option(metavar="MODEL", help="The JSON file to write.")],
    language: Language = "en",
    window: Annotated[int, Option(help="The entities that the entity model weighs.")] = 30,
    without: Without = None,
    causality: Causality = None,
    skip: Annotated[list[str] | None, Option(metavar="NAME", help="A document to leave out. Repeatable.")] = None,
    encoding: Encoding = None,
    neural: Annotated[bool, Option("--neural", help="Weigh a language model's attention too.")] = False,
    lm: Annotated[str | None, Option(metavar="NAME", help="With --neural, that model, if not the usual one.")] = None,
    layers: Annotated[int | None, Option(help="With --neural, how many of its first layers.")] = None,
) -> None:
    """Estimate the mention-pair model and the entity model from gold chains."""
    from wordcost.tools.resolvers import train_anaphora

    keys: dict[str, Any] = {"window": window, "without": without or [], "causality": causality, "skip": skip or []}
    keys |= {"neural": neural, "language_model": lm, "layers": layers}
    train_anaphora(files, out, language=language, encoding=encoding, **keys)
    print(f"Wrote {out}")


@app.command()
def evaluate(
    files: Files,
    language: Language = "en",
    model: ModelFile = None,
    resolver: Annotated[str, Option(help="entity, or pair for Seminck's model and rule.")] = "entity",
    gold_chains: GoldChains = False,
    incremental: Incremental = False,
    raw: Annotated[bool, Option("--raw", help="Start from the bare text, and detect the mentions.")] = False,
    without: Without = None,
    causality: Causality = None,
    folds: Annotated[int | None, Option(help="Train and test on the files, in so many folds of documents.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
    figure: Annotated[Path | None, Option(metavar="FILE", help="Draw the reliability plot.")] = None,
    encoding: Encoding = None,
    neural: Neural = False,
) -> None:
    """Score a resolver on every third-person pronoun that has an antecedent, or on GAP or Winogender."""
    from wordcost.tools.resolvers import evaluate_anaphora

    figures = figure and _figures(figure)
    keys: dict[str, Any] = {"gold_chains": gold_chains, "incremental": incremental, "raw": raw, "folds": folds}
    keys |= {"model": model, "without": without or [], "causality": causality, "encoding": encoding}
    scores = evaluate_anaphora(files, language=language, neural=neural, resolver=cast(Any, resolver), **keys)
    if as_json:
        print(json.dumps(scores, indent=1, allow_nan=False))
    else:
        _print_scores({name: value for name, value in scores.items() if name not in ("reliability", "documents")})
    if figures:
        if not scores.get("reliability", {}).get("top choice"):
            raise InputError("These results have no reliability plot.", remedy="It needs a corpus with chains.")
        figures.save_figure(figures.reliability_figure(scores), figure)


def _print_scores(scores: dict[str, Any], prefix: str = "") -> None:
    for name, value in scores.items():
        if isinstance(value, dict):
            _print_scores(value, f"{prefix}{name} ")
        elif value is not None:
            parts = value if isinstance(value, list) else [value]
            print(f"{prefix + name:32}", " to ".join(f"{x:.3f}" if isinstance(x, float) else str(x) for x in parts))


@app.command()
def coefficients(
    language: Language = "en",
    model: ModelFile = None,
    incremental: Incremental = True,
    gold_chains: GoldChains = False,
    neural: Neural = False,
) -> None:
    """Print a model's weights, as TSV."""
    from wordcost.anaphora.resolvers.model import load_model, mode_name
    from wordcost.files.export import write_tsv

    mode = mode_name(gold_chains=gold_chains, incremental=incremental)
    write_tsv(load_model(model, language, "neural" if neural else "plain").coefficients(mode), sys.stdout)
