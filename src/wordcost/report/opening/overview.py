"""The one figure that shows a study's answer, and the numbers for it."""

from collections import Counter
from collections.abc import Iterator

from wordcost.report.checks.shape import ShapeSection
from wordcost.report.opening.claims import claims
from wordcost.report.style.places import place_of
from wordcost.report.style.wording import named, response_unit
from wordcost.report.voice.labels import capital, label_of, measure_label, unit_of
from wordcost.report.voice.messages import say
from wordcost.report.voice.stored import retold
from wordcost.results.analysis import AnalysisRecord
from wordcost.results.record import Interval, Record
from wordcost.results.study import Part, StudyRecord

OVERVIEW_ID = "study"
_MOST_PANELS, _MOST_PREDICTORS = 10, 24


class OverviewRow(Interval):
    """An effect under its `label`, in a `panel` whose effects are all in one `unit`."""

    panel: str
    label: str
    unit: str
    reliable: bool


class Overview(Record):
    """Every tested slope of a study, for one `step` of its predictor. It is not stored, since its words are labels."""

    id: str = OVERVIEW_ID
    simulated: bool
    step: str
    spillover: bool
    n_left_out: int
    rows: list[OverviewRow]


def overview(results: StudyRecord) -> Overview | None:
    """None if another figure shows the answer better: a design's means, or a lone slope over its data."""
    analyses = results.analyses
    slopes = [(claim, slope) for analysis in analyses for claim in claims(analysis) for slope in claim.slopes]
    has_own = results.designs or (len(slopes) == 1 and slopes[0][0].analysis.partial_effects)
    if not slopes or (has_own and results.formats and results.formats.corpus_figures):
        return None
    ways = {(slope.predictor, claim.test.model) for claim, slope in slopes}
    steps = {
        (label_of(slope.predictor, claim.analysis), unit_of(slope.predictor, claim.analysis)) for claim, slope in slopes
    }
    is_lone, times, rows = len(ways) == len(steps) == 1, Counter(predictor for predictor, _ in ways), []
    for claim, slope in slopes:
        label, place = label_of(slope.predictor, claim.analysis), capital(place_of(claim.analysis, analyses))
        if times[slope.predictor] > 1 and len(claim.predictors) > 1:
            label = say("{label} in {model}", label=label, model=named(slope.model))
        elif times[slope.predictor] > 1 and claim.beyond:
            label = say("{label}, beyond {other}", label=label, other=claim.beyond)
        scale, excludes_zero = 1 if is_lone else slope.sd, (slope.lower or 0) * (slope.upper or 0) > 0
        rows.append(
            OverviewRow(
                panel="" if is_lone or len(analyses) == 1 else place,
                label=place if is_lone else label,
                unit=_unit(claim.analysis),
                reliable=claim.is_reliable and (len(claim.predictors) == 1 or excludes_zero),
                **{end: scale * getattr(slope, end) for end in ("estimate", "lower", "upper")},
            )
        )
    panels, labels = (list(dict.fromkeys(getattr(row, key) for row in rows)) for key in ("panel", "label"))
    shown = [row for row in rows if row.panel in panels[:_MOST_PANELS] and row.label in labels[:_MOST_PREDICTORS]]
    label, unit = min(steps)
    return Overview(
        simulated=any(claim.analysis.simulated for claim, _ in slopes),
        step=say("one {unit} of {label}", unit=unit, label=label) if is_lone else say("one standard deviation"),
        spillover=any(len(slope.terms) > 1 for _, slope in slopes),
        n_left_out=len(rows) - len(shown),
        rows=shown,
    )


def _unit(analysis: AnalysisRecord) -> str:
    """A measure that has no unit goes by its own name."""
    return measure_label(analysis) if (unit := response_unit(analysis)) == retold("units") else unit


def lead_figures(results: StudyRecord) -> Iterator[tuple[Part | None, str]]:
    """The figures that could open the report, from the best. That of no part is the overview."""
    yield from ((design, "means_by_region") for design in results.designs)
    yield from ((analysis, ShapeSection.name) for analysis in results.analyses)
    yield None, "answer"
    yield from ((synthesis, "forest") for synthesis in results.syntheses)
    for name in ("partial_effects", "terms", "means", "aic", "coefficients", "residuals"):
        yield from ((analysis, name) for analysis in results.analyses)
