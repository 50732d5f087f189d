"""A brms script, for the models that have no Bayesian fit here."""

from collections.abc import Mapping
from pathlib import Path

from wordcost.core.errors import InputError
from wordcost.models.bayes.priors import DEVIATIONS, SIGMA, Normal, key
from wordcost.models.fit.result import Fit
from wordcost.models.formula.design import INTERCEPT
from wordcost.report.formats.r_code import Export, string, template


def write_brms(fits: Mapping[str, Fit], priors: Mapping[str, str], script: Path) -> None:
    """The script, and beside it a table of the same name. The fits share their rows and their family."""
    if script.suffix != ".R":
        raise InputError("A script's name must end in .R.", remedy="Rename it.", path=script)
    first = next(iter(fits.values()))
    export = Export([fit._fitted.formula for fit in fits.values()], first._fitted.rows)
    given = {key(name): Normal.read(name, text) for name, text in priors.items()}
    models = [f"  list(name = {string(name)},\n       {_model(fit, export, given)})" for name, fit in fits.items()]
    body = [f"family <- {string(first.family)}", "models <- list(\n" + ",\n".join(models) + "\n)\n", template("brms.R")]
    export.write(script, ["# Fits wordcost's models in brms. What was given no prior has brms's default."], body)


def _model(fit: Fit, export: Export, given: Mapping[str, Normal]) -> str:
    """The coefficients' priors go by place, since brms has names of its own for them."""
    fitted, formula = fit._fitted, fit._fitted.formula

    def prior(*names: str | None) -> str:
        found = [given[key(name)] for name in names if name and key(name) in given]
        return string(f"normal({found[0].mean!r}, {found[0].sd!r})") if found else "NA"

    design = fitted.coder.design(fitted.rows.iloc[:1], random=False)
    curved = {column for smooth in design.smooths for column in smooth.columns}
    plain = [i for i, name in enumerate(design.names) if i not in curved and name != INTERCEPT]
    sources = dict(zip(fitted.kept, fitted.sources, strict=True))
    settings = {
        "formula": f"{export.node(formula.response)} ~ {export.right_side(formula)}",
        "weights": string(export.names[formula.weights]) if formula.weights else "NULL",
        "dispersion": string(export.terms(formula.dispersion)) if formula.dispersion else "NULL",
        "b": f"c({', '.join(prior(design.names[i], sources.get(i)) for i in plain)})",
        "Intercept": prior(INTERCEPT, "Intercept"),
        "sd": prior(DEVIATIONS),
        "sigma": prior(SIGMA),
    }
    return ",\n       ".join(f"{name} = {value}" for name, value in settings.items())
