"""A slope beside the data that it sums up: by bin of its predictor, and by participant."""

from functools import cached_property

import numpy as np
import pandas as pd

from wordcost.models.fit.result import Fit
from wordcost.models.inference.paired import Clusters
from wordcost.results.effects import PartialBin, ParticipantSlope
from wordcost.study.data.join import REGION_ID
from wordcost.study.stages.effects import SlopeParts
from wordcost.study.stages.views import bin_rows, quantile_bins

_BINS = 12


class Partials:
    """The residuals of one linear model."""

    def __init__(self, fit: Fit, rows: pd.DataFrame) -> None:
        self.fit, self.rows = fit, rows
        y = fit._fitted.family.linear(fit._fitted.coder.response(rows))
        marginal = y - fit._fitted.eta(random=False)
        self.mean, self.marginal, self.conditional = y.mean(), marginal - marginal.mean(), y - fit._fitted.eta()

    def by_bin(self, slope: SlopeParts) -> list[PartialBin]:
        """Binned responses with the other fixed effects taken out, beside the fitted line and its slope's 95% band.

        Random effects stay in, since intercepts by word would pull every bin onto the line.
        """
        x, own = self.rows[slope.variable.name].to_numpy(dtype=float), slope.parts[0][1]._inferred()
        estimate, margin, found = own["estimate"][0], (own["upper"] - own["estimate"])[0], []
        for rows in bin_rows(_bins(x)):
            centred = x[rows].mean() - x.mean()
            line = self.mean + estimate * centred
            observed, error = self.marginal[rows].mean() + line, self._margin(rows)
            found.append(
                PartialBin(
                    model=slope.model,
                    predictor=slope.variable.name,
                    x=x[rows].mean(),
                    observed=observed,
                    observed_lower=observed - error,
                    observed_upper=observed + error,
                    fitted=line,
                    lower=line - abs(centred) * margin,
                    upper=line + abs(centred) * margin,
                )
            )
        return sorted(found, key=lambda one: one.x)

    @cached_property
    def _units(self) -> dict[str, np.ndarray]:
        return {name: pd.factorize(self.rows[name])[0] for name in ("participant", REGION_ID) if name in self.rows}

    @cached_property
    def _within(self) -> np.ndarray:
        """A participant's overall speed moves every bin alike, and so says nothing of their differences."""
        residuals = pd.Series(self.marginal)
        return (
            residuals - residuals.groupby(self._units.get("participant", 0 * residuals)).transform("mean")
        ).to_numpy()

    def _margin(self, rows: np.ndarray) -> float:
        """Half the 95% interval of a bin's mean, clustered by participant and by region. One region alone has none."""
        groupings = {name: pd.factorize(codes[rows])[0] for name, codes in self._units.items()}
        if not groupings[REGION_ID].any():
            return np.nan
        test = Clusters([codes for codes in groupings.values() if codes.any()]).test(self._within[rows])
        return test.upper - test.gain

    def by_participant(self, slope: SlopeParts, *, named: bool) -> list[ParticipantSlope]:
        """Each participant's own least-squares total, with the model's other effects taken out. Nothing is shrunk."""
        rows, y, overall = self.rows, self.conditional, slope.total
        own = self.fit._fitted.modes_of(overall, "participant")
        X = np.column_stack([np.ones(len(rows)), rows[slope.columns].to_numpy(dtype=float)])
        total, found = np.r_[0, np.ones(len(slope.columns))], []
        for participant, at in rows.groupby("participant", observed=True).indices.items():
            slopes, squares, rank, _ = np.linalg.lstsq(X[at], y[at])
            if rank == X.shape[1] < len(at):
                variance = squares[0] / (len(at) - rank) * total @ np.linalg.solve(X[at].T @ X[at], total)
                found.append(
                    ParticipantSlope(
                        model=slope.model,
                        predictor=slope.variable.name,
                        participant=participant if named else None,
                        estimate=overall.estimate[0] + own.get(participant, 0.0) + total @ slopes,
                        std_error=np.sqrt(variance),
                    )
                )
        return sorted(found, key=lambda one: one.estimate)


def _bins(x: np.ndarray) -> np.ndarray:
    """Equally filled bins. A value that would fill several, such as 0 where a predictor does not apply, gets one."""
    values, codes, counts = np.unique(x, return_inverse=True, return_counts=True)
    if len(values) <= _BINS:
        return codes
    rest = codes != counts.argmax() if counts.max() > 2 / _BINS * len(x) else np.ones(len(x), dtype=bool)
    bins = np.full(len(x), -1)
    bins[rest] = quantile_bins(x[rest], _BINS)
    return bins
