"""A slope beside the data that it sums up: by bin of its predictor, and by participant."""

import numpy as np
import pandas as pd

from wordcost.models.fit.result import Fit
from wordcost.results.effects import PartialBin, ParticipantSlope
from wordcost.study.stages.effects import SlopeParts

_BINS = 12


class Partials:
    """The residuals of one linear model."""

    def __init__(self, fit: Fit, rows: pd.DataFrame) -> None:
        self.fit, self.rows = fit, rows
        y = fit._fitted.coder.response(rows)
        self.mean, self.marginal, self.conditional = y.mean(), y - fit.predict(random=False), fit.residuals().to_numpy()

    def by_bin(self, slope: SlopeParts) -> list[PartialBin]:
        """Binned responses with the other fixed effects taken out, beside the fitted line and its slope's 95% band.

        Random effects stay in, since intercepts by word would pull every bin onto the line.
        """
        x, own = self.rows[slope.variable.name].astype(float), slope.parts[0][1].table().iloc[0]
        table = pd.DataFrame({"x": x, "observed": self.marginal - self.marginal.mean()})
        table = table.groupby(_bins(x).to_numpy()).mean().sort_values("x")
        centred = table["x"] - x.mean()
        line, margin = self.mean + own["estimate"] * centred, centred.abs() * (own["upper"] - own["estimate"])
        table = table.assign(observed=table["observed"] + line, fitted=line, lower=line - margin, upper=line + margin)
        return PartialBin.from_table(table, model=slope.model, predictor=slope.variable.name)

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


def _bins(x: pd.Series) -> pd.Series:
    """Equally filled bins. A value that would fill several, such as 0 where a predictor does not apply, gets one."""
    if x.nunique() <= _BINS:
        return x
    shares = x.value_counts(normalize=True)
    rest = x.where(x != shares.index[0]) if shares.iloc[0] > 2 / _BINS else x
    return pd.qcut(rest, _BINS, labels=False, duplicates="drop").fillna(-1)
