"""`match` and `power`."""

import sys
from pathlib import Path
from typing import Annotated, Any, cast

from typer import Argument, Option

from wordcost.cli.common import Encoding, Language
from wordcost.core.errors import InputError

Figure = Annotated[Path | None, Option(metavar="FILE", help="Also draw it, as PDF, SVG or PNG.")]


def match(
    materials: Annotated[Path, Argument(help="A table of item, condition and text.")],
    region_mark: Annotated[str | None, Option(metavar="MARK", help="What divides the texts into regions.")] = None,
    labels: Annotated[str, Option(metavar="A,B", help="A name for each region.")] = "",
    only: Annotated[str, Option(metavar="A,B", help="The regions to compare.")] = "",
    columns: Annotated[str, Option(metavar="A,B", help="What to compare: predictors' columns or the table's.")] = "",
    choose: Annotated[int | None, Option(metavar="N", help="Choose the N best-matched items.")] = None,
    out: Annotated[Path | None, Option(metavar="FILE.csv", help="Write the rows of the chosen items.")] = None,
    figure: Figure = None,
    language: Language = "en",
    lm: Annotated[str | None, Option(metavar="NAME", help="A causal language model: a hub name or a folder.")] = None,
    ngram: Annotated[Path | None, Option(metavar="FILE", help="An n-gram model in ARPA format.")] = None,
    grammar: Annotated[Path | None, Option(metavar="FILE", help="A probabilistic context-free grammar.")] = None,
    vectors: Annotated[Path | None, Option(metavar="FILE", help="Word vectors, for semantic distances.")] = None,
    boundary_correction: Annotated[bool, Option(help="As for score.")] = True,
    context: Annotated[str, Option(help="What --lm sees: text, sentence, or a number of words.")] = "text",
    window: Annotated[int | None, Option(help="How many tokens --lm reads at once.")] = None,
    renyi: Annotated[float | None, Option(metavar="ALPHA", help="Add --lm's Rényi entropy of this order.")] = None,
    encoding: Encoding = None,
) -> None:
    """Print how well the conditions of an experiment's materials match, region by region."""
    from wordcost.files.export import write_csv, write_tsv
    from wordcost.files.header import check_output
    from wordcost.report.planning import matching_figure
    from wordcost.report.pronouns import check_figure_path, save_figure
    from wordcost.tools.matching import match_items

    check_figure_path(figure)
    if out and (choose is None or out.suffix.lower() != ".csv"):
        raise InputError("--out writes the chosen items as CSV.", remedy="Give --choose, and a name that ends in .csv.")
    if out:
        check_output(out, [materials])
    if lm is None and (context != "text" or not boundary_correction or window is not None or renyi is not None):
        cause = "--context, --window, --renyi and --no-boundary-correction are about a language model."
        raise InputError(cause, remedy="Name one with --lm.")
    reading = {"context": context, "window": window, "renyi": renyi, "boundary_correction": boundary_correction}
    given: dict[str, tuple[object, dict[str, Any]]] = {
        "lm": (lm, {"kind": "language-model", "model": lm} | reading),
        "ngram": (ngram, {"kind": "ngram", "model": ngram, "encoding": encoding}),
        "pcfg": (grammar, {"kind": "pcfg", "grammar": grammar}),
        "semantic": (vectors, {"kind": "semantic", "vectors": vectors, "encoding": encoding}),
    }
    matching = match_items(
        materials,
        {name: keys for name, (model, keys) in given.items() if model is not None},
        columns=_names(columns),
        region_mark=region_mark,
        labels=_names(labels),
        only=_names(only),
        choose=choose,
        language=language,
        encoding=encoding,
    )
    write_tsv(matching.differences, sys.stdout)
    if choose:
        how = "of every choice" if matching.exhaustive else "that a search found"
        print(f"The best {how}: items {', '.join(matching.chosen)}", file=sys.stderr)
    if out:
        write_csv(matching.materials, out)
    if figure:
        save_figure(matching_figure(matching.differences), figure)


def power(
    factor: Annotated[list[str], Option(metavar="NAME=A,B", help="A factor and its levels. Repeat it for each.")],
    participants: Annotated[str, Option(metavar="N,N", help="The numbers of participants to try.")],
    items: Annotated[str, Option(metavar="N,N", help="The numbers of items to try.")],
    mean: Annotated[list[str], Option(metavar="[A,B=]MS", help="The grand mean; or a cell's, repeated for each.")],
    sd: Annotated[
        list[str],
        Option(
            metavar="NAME=SD",
            help="Repeat it for residual, participant, item, participant_slopes and item_slopes, or for one slope, as "
            "in participant:clause=20. A slope's SD is that of the whole difference between two levels.",
        ),
    ],
    effect: Annotated[
        list[str] | None, Option(metavar="TERM=MS", help="With a grand mean: the second level less the first.")
    ] = None,
    between_participants: Annotated[str, Option(metavar="A,B", help="Factors that are between participants.")] = "",
    between_items: Annotated[str, Option(metavar="A,B", help="Factors that are between items.")] = "",
    transform: Annotated[str, Option(help="none, or log, with SDs in log units.")] = "none",
    simulations: Annotated[int, Option(help="How many for each size.")] = 500,
    alpha: Annotated[float, Option(help="The level of the tests.")] = 0.05,
    seed: Annotated[int, Option(help="Fixes the simulations.")] = 0,
    figure: Figure = None,
) -> None:
    """Print the power of each term of a factorial design, from assumed means and SDs."""
    from wordcost.files.export import write_tsv
    from wordcost.report.planning import power_figure
    from wordcost.report.pronouns import check_figure_path, save_figure
    from wordcost.tools.power import power_curve

    check_figure_path(figure)
    is_grand = len(mean) == 1 and "=" not in mean[0]
    curve = power_curve(
        {name: _names(levels) for name, levels in _pairs(factor, "--factor", "clause=subject,object").items()},
        participants=_sizes(participants, "--participants"),
        items=_sizes(items, "--items"),
        means=_number(mean[0], "--mean") if is_grand else _numbers(mean, "--mean", "subject,short=400"),
        sd=_numbers(sd, "--sd", "residual=150"),
        effects=_numbers(effect or [], "--effect", "clause=30"),
        between_participants=_names(between_participants),
        between_items=_names(between_items),
        transform=cast(Any, transform),
        simulations=simulations,
        alpha=alpha,
        seed=seed,
    )
    write_tsv(curve, sys.stdout)
    if figure:
        save_figure(power_figure(curve, "log ms" if transform == "log" else "ms", alpha), figure)


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def _pairs(given: list[str], flag: str, example: str) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for text in given:
        name, equals, value = (part.strip() for part in text.partition("="))
        if not (name and equals) or name in pairs:
            raise InputError(f"{flag} cannot be {text!r}.", remedy=f"Give each name once, as in {flag} {example}.")
        pairs[name] = value
    return pairs


def _number(text: str, flag: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise InputError(f"{text!r} in {flag} is not a number.", remedy="Write it like 30 or 0.25.") from None


def _numbers(given: list[str], flag: str, example: str) -> dict[str, float]:
    return {name: _number(value, flag) for name, value in _pairs(given, flag, example).items()}


def _sizes(text: str, flag: str) -> list[int]:
    if not all(name.isdecimal() for name in _names(text)):
        raise InputError(f"{flag} cannot be {text!r}.", remedy="Give whole numbers, as in 24,48,72.")
    return list(map(int, _names(text)))
