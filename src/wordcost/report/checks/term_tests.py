"""The report of the tests of terms."""

from functools import partial

from wordcost.report.checks.section import Section
from wordcost.report.style.formulas import random_part
from wordcost.report.style.prose import Sentence
from wordcost.report.style.table import P, Table, cell, column_cell, make_table, model_cell, term_test
from wordcost.report.voice.messages import say
from wordcost.results.analysis import AnalysisRecord
from wordcost.results.record import Flagged, Number


class TermRow(Flagged):
    """A type III `test` of one term: F, chi-square, or none if an empty cell leaves it untestable."""

    model: str
    formula: str
    term: str
    test: str
    statistic: Number
    df: int
    df_denominator: Number
    p_value: Number


class TermSection(Section[TermRow]):
    """A table."""

    name, place, row = "term_tests", 2, TermRow

    def table(self, rows: list[TermRow], analysis: AnalysisRecord) -> Table:
        text = {
            say("Model"): model_cell(),
            say("Term"): column_cell("term", analysis),
            say("Random effects"): cell("formula", partial(random_part, part=analysis)),
        }
        note = say(
            "Each term is tested over equally weighted cells, with numbers at 0, so the coding of factors does not "
            "matter. Each has the random effects that it alone needs, so its p, which is not corrected, may differ "
            "from that in a test of several terms."
        )
        return make_table(say("Tests of terms"), rows, text, term_test(rows) | P, note)

    def method(self, rows: list[TermRow]) -> Sentence:
        test = say("F test") if any(row.test == "F" for row in rows) else say("Wald test")
        return Sentence(
            say("Each term had a type III {test}, in a model with the random effects that it needed", test=test)
        )
