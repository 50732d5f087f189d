"""The methods under their headings."""

from wordcost.report.methods import data, models, predictors, statistics
from wordcost.report.style.prose import Sections
from wordcost.report.voice.messages import say
from wordcost.results.study import StudyRecord


def methods(results: StudyRecord) -> Sections:
    """What is true of several corpora or analyses is said once."""
    sections = {
        say("Data"): [data.corpora(results)],
        say("Measures"): [data.measures(results)],
        say("Predictors"): [predictors.definitions(results), predictors.sources(results)],
        say("Exclusions"): [[data.rows(analysis, results.analyses)] for analysis in results.analyses],
        say("Models"): [
            *models.paragraphs(results.analyses),
            list(dict.fromkeys(map(models.robustness, results.robustness))),
        ],
        say("Statistical analysis"): statistics.paragraphs(results),
    }
    return {title: list(filter(None, paragraphs)) for title, paragraphs in sections.items() if any(paragraphs)}
