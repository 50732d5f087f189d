"""The report of the tests of terms."""

from wordcost.report.checks.section import Section
from wordcost.report.style.prose import Sentence
from wordcost.report.style.table import P, Table, cell, make_table, rounded, with_flags
from wordcost.report.style.wording import random_part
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
        text = {"Model": with_flags("model"), "Term": cell("term"), "Random effects": cell("formula", random_part)}
        is_f = any(row.test == "F" for row in rows)
        numbers = {"F" if is_f else "χ²": rounded("statistic", 2), "df": cell("df")}
        numbers |= {"Denominator df": rounded("df_denominator")} if is_f else {}
        note = (
            "Each term is tested over equally weighted cells, with numbers at 0, so the coding of factors does not "
            "matter. Each has the random effects that it alone needs, so its p, which is not corrected, may "
            "differ from "
            "that in a test of several terms."
        )
        return make_table("Tests of terms", rows, text, numbers | P, note)

    def method(self, rows: list[TermRow]) -> Sentence:
        test = "F test" if any(row.test == "F" for row in rows) else "Wald test"
        return Sentence(f"Each term had a type III {test}, in a model with the random effects that it needed")
