"""`fit` and `pool`."""

import json
from pathlib import Path
from typing import Annotated, Any, cast

from typer import Argument, Option

from wordcost.cli.common import Decimal, Encoding, Sheet

_FAMILIES = "gaussian, lognormal, gamma, binomial, poisson, negative_binomial or ordinal."


def fit(
    table: Annotated[Path, Argument(help="A CSV, TSV, Excel, Parquet or R file.")],
    formulas: Annotated[list[str], Argument(metavar="FORMULA...", help='Such as "rt ~ x + (1 + x | participant)".')],
    engine: Annotated[str, Option(help="native, statsmodels or pymer4.")] = "native",
    reml: Annotated[bool, Option("--reml", help="Use restricted maximum likelihood.")] = False,
    family: Annotated[str, Option(help=_FAMILIES)] = "gaussian",
    simplify: Annotated[bool, Option("--simplify", help="Remove random effects until no fit is singular.")] = False,
    weights: Annotated[str | None, Option(metavar="COLUMN", help="Precisions, or a share's numbers of trials.")] = None,
    dispersion: Annotated[str | None, Option(metavar="FORMULA", help='Such as "~ group".')] = None,
    df: Annotated[str, Option(help="satterthwaite, or with --reml, kenward-roger.")] = "satterthwaite",
    intervals: Annotated[str, Option(help="wald, or profile to add profile-likelihood intervals.")] = "wald",
    means: Annotated[str | None, Option(metavar="A,B", help="Factors whose cells' means are compared.")] = None,
    bayes: Annotated[bool, Option("--bayes", help="Add posterior intervals and Bayes factors.")] = False,
    prior: Annotated[list[str] | None, Option(help='Such as "x = normal(0, 20)". Repeat it for each term.')] = None,
    seed: Annotated[int, Option(help="Fixes the draws of --bayes.")] = 0,
    brms: Annotated[Path | None, Option(metavar="FILE.R", help="Write a brms script, and its table beside it.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
    encoding: Encoding = None,
    decimal: Decimal = None,
    sheet: Sheet = None,
) -> None:
    """Fit formulas in lme4's and mgcv's notation to the same rows of any table, and compare them."""
    from wordcost.cli.fit_output import Further
    from wordcost.files.source import read_source
    from wordcost.models.families import family_named
    from wordcost.models.fit.fitting import fit_all
    from wordcost.models.fit.result import records
    from wordcost.models.fit.rows import needed_columns
    from wordcost.models.formula.terms import parse_formula
    from wordcost.models.inference.comparison import check_formulas, compare

    parsed = [parse_formula(formula).given(weights, dispersion) for formula in formulas]
    check_formulas(parsed, reml=reml)
    further = Further.of(intervals, means, bayes, prior or [], seed, brms)
    further.check(parsed, family_named(family))
    source = read_source(table, needed_columns(parsed), encoding=encoding, decimal=decimal, sheet=sheet)
    options = {"engine": engine, "family": family, "df": df, "weights": weights, "dispersion": dispersion}
    fits = fit_all(source, formulas, reml=reml, simplify=simplify, **cast(Any, options))
    comparison, tables = compare(fits), further.tables(fits)
    if as_json:
        models = [{"name": name} | further.as_json(one, tables[name]) for name, one in fits.items()]
        counts = {"n_rows_read": len(source.cells), "n_rows": fits["model1"].n_rows}
        print(json.dumps(counts | {"models": models, "comparison": records(comparison)}, indent=1, allow_nan=False))
        return
    print(
        "\n\n".join("\n\n".join([f"{name}: {one}", *further.as_text(one, tables[name])]) for name, one in fits.items())
    )
    if len(fits) > 1:
        formats = dict.fromkeys(["p_value", "p_holm"], "{:.2g}".format) | {"df": "{:.0f}".format}
        shown = comparison.drop(columns="formula").astype({"df": float})
        print("\n" + shown.to_string(index=False, na_rep="", float_format="{:.2f}".format, formatters=formats))


def pool(
    table: Annotated[Path, Argument(help="A table with the columns estimate and std_error, all in one unit.")],
    moderator: Annotated[list[str] | None, Option(metavar="COLUMN", help="What may explain their spread.")] = None,
    shared: Annotated[str | None, Option(metavar="COLUMN", help="Marks the rows that share texts or readers.")] = None,
    correlation: Annotated[float, Option(help="That of the errors of such rows.")] = 1.0,
    knapp_hartung: Annotated[bool, Option(help="Use t and the spread that was seen, or else z.")] = True,
    floor: Annotated[bool, Option("--floor", help="Never let Knapp-Hartung lower the standard error.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
    encoding: Encoding = None,
    decimal: Decimal = None,
    sheet: Sheet = None,
) -> None:
    """Pool the estimates of several corpora or studies in a random-effects model."""
    from wordcost.files.source import read_source
    from wordcost.models.pooling import pooled

    source = read_source(table, ["estimate", "std_error"], encoding=encoding, decimal=decimal, sheet=sheet)
    options = {"shared": shared, "correlation": correlation, "knapp_hartung": knapp_hartung, "floor": floor}
    result = pooled.pool(source, moderators=moderator or (), **cast(Any, options))
    print(json.dumps(result.to_dict(), indent=1, allow_nan=False) if as_json else result)
