"""`fit`."""

import json
from pathlib import Path
from typing import Annotated, Any, cast

from typer import Argument, Option

from wordcost.cli.common import Decimal, Encoding, Sheet


def fit(
    table: Annotated[Path, Argument(help="A CSV, TSV, Excel or Parquet file.")],
    formulas: Annotated[list[str], Argument(metavar="FORMULA...", help='Such as "rt ~ x + (1 + x | participant)".')],
    engine: Annotated[str, Option(help="native, statsmodels or pymer4.")] = "native",
    reml: Annotated[bool, Option("--reml", help="Use restricted maximum likelihood.")] = False,
    family: Annotated[str, Option(help="gaussian or binomial.")] = "gaussian",
    simplify: Annotated[bool, Option("--simplify", help="Remove random effects until no fit is singular.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
    encoding: Encoding = None,
    decimal: Decimal = None,
    sheet: Sheet = None,
) -> None:
    """Fit lme4-style formulas to the same rows of any table, and compare them."""
    from wordcost.files.source import read_source
    from wordcost.models.fit.fitting import fit_all
    from wordcost.models.fit.result import records
    from wordcost.models.fit.rows import needed_columns
    from wordcost.models.formula.terms import parse_formula
    from wordcost.models.inference.comparison import check_formulas, compare

    parsed = [parse_formula(formula) for formula in formulas]
    check_formulas(parsed, reml=reml)
    source = read_source(table, needed_columns(parsed), encoding=encoding, decimal=decimal, sheet=sheet)
    fits = fit_all(source, formulas, engine=cast(Any, engine), reml=reml, family=cast(Any, family), simplify=simplify)
    comparison = compare(fits)
    if as_json:
        models = [{"name": name} | one.to_dict() for name, one in fits.items()]
        counts = {"n_rows_read": len(source.cells), "n_rows": fits["model1"].n_rows}
        print(json.dumps(counts | {"models": models, "comparison": records(comparison)}, indent=1, allow_nan=False))
        return
    print("\n\n".join(f"{name}: {one}" for name, one in fits.items()))
    if len(fits) > 1:
        formats = dict.fromkeys(["p_value", "p_holm"], "{:.2g}".format) | {"df": "{:.0f}".format}
        shown = comparison.drop(columns="formula").astype({"df": float})
        print("\n" + shown.to_string(index=False, na_rep="", float_format="{:.2f}".format, formatters=formats))
