"""The tables of the further checks."""

from wordcost.report.style.table import (
    CORRECTED,
    ESTIMATE,
    GAIN,
    PAIR,
    Table,
    cell,
    interval,
    make_table,
    rounded,
    with_flags,
)
from wordcost.report.style.wording import (
    Fields,
    fit_of,
    flagged,
    named,
    number,
    response_unit,
)


def check_tables(analysis: Fields) -> dict[str, Table]:
    """One table for each check, empty if it was not asked for."""

    def first(key: str, note: str) -> str:
        return note.format_map(analysis[key][0]) if analysis[key] else ""

    def parameter(row: Fields) -> str:
        deviation = f"SD of {row['term']} by {row['group']}" if row["term"] else "Residual SD"
        return row["term"] if row["kind"] == "fixed" else deviation

    chosen = flagged(named(analysis["chosen"]), fit_of(analysis, analysis["chosen"]))
    power = {f"Effect ({response_unit(analysis)})": cell("effect", number), "Power": rounded("power", 2)}
    second = {
        "Log-likelihood": rounded("log_likelihood", 3),
        "Difference": rounded("log_likelihood_difference", 4),
        "Estimates": rounded("estimate_difference", 4),
        "Agrees": cell("agrees", {True: "yes", False: "NO"}.get),
    }
    return {
        "held_out": make_table(
            "Held-out gain",
            analysis["held_out"],
            PAIR,
            {"Gain": cell("gain", number), "SE": cell("std_error", number)} | CORRECTED,
            first(
                "held_out",
                "In nats for each row, from {n_folds} folds over {n_units:,} units that are never split. "
                "The one-sided permutation test cannot give a p below {smallest_p:.2g}.",
            ),
        ),
        "unique_contributions": make_table(
            "Unique contributions",
            analysis["unique_contributions"],
            {"Predictor": with_flags("predictor")},
            GAIN | CORRECTED,
            first(
                "unique_contributions",
                "“{model}” against itself without each predictor, its lags and its interactions.",
            ),
        ),
        "linearity": make_table(
            "Are the effects linear?",
            analysis["linearity"],
            {"Model": with_flags("model"), "Predictor": cell("predictor")},
            GAIN | CORRECTED,
            "Natural splines with four degrees of freedom against straight lines. A small p speaks against a line.",
        ),
        "bootstrap": make_table(
            "Parametric bootstrap",
            analysis["bootstrap"],
            {"Parameter": parameter},
            {"Estimate": cell("estimate", number)} | ESTIMATE,
            first("bootstrap", "Percentiles of {n_simulations:,} refits") + f" of {chosen} to simulated responses.",
        ),
        "power": make_table(
            "Power",
            analysis["power"],
            {
                "Model": lambda row: flagged(row["model"], fit_of(analysis, row["model"])),
                "Predictor": cell("predictor"),
            },
            power | {"95% interval": interval, "Simulations": rounded("n_simulations", 0)},
            "How often the likelihood-ratio test, at an uncorrected 5%, finds this effect in simulated responses "
            "with no spill-over.",
        ),
        "engine_check": make_table(
            "Second engine",
            analysis["engine_check"],
            {"Model": with_flags("model"), "Engine": cell("engine")},
            second,
            "Estimates gives the largest difference of a coefficient, in standard errors.",
        ),
    }
