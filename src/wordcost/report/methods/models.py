"""The part of the methods that describes the models, in words."""

from collections.abc import Iterator, Sequence

from wordcost.models.families import family_named
from wordcost.models.formula.terms import Formula
from wordcost.report.methods.settings import settings_in_words
from wordcost.report.sections.cautions import which_fits
from wordcost.report.sections.design_prose import coding
from wordcost.report.sections.sizes import coding_of
from wordcost.report.style.formulas import fixed_in_words, random_in_words
from wordcost.report.style.notes import whole_note
from wordcost.report.style.prose import Paragraph, Sentence, said_once
from wordcost.report.style.wording import CHOICES, choice_label, listed, named, quoted, uncapital
from wordcost.report.voice.labels import capital, label_of
from wordcost.report.voice.messages import message, say, say_n
from wordcost.report.voice.stored import retold
from wordcost.report.voice.terms import node_label
from wordcost.results.analysis import AnalysisRecord
from wordcost.results.curves import Curve
from wordcost.results.fits import BASELINE


def paragraphs(analyses: Sequence[AnalysisRecord]) -> list[Paragraph]:
    """The baselines, the models that were tested against them, and what went wrong in the fits."""
    return [said_once([(one, list(part(one))) for one in analyses]) for part in (_baseline, _tested, _troubles)]


def _baseline(analysis: AnalysisRecord) -> Iterator[Sentence]:
    baseline, family = analysis.models[0], family_named(analysis.family)
    formula = baseline.specification
    name = say("the model") if analysis.factorial and not analysis.tests else named(BASELINE)
    kind = (
        message("The models were {family} mixed models{link}")
        if formula.random
        else message("The models were {family} regressions{link}")
    )
    link = " " + say("with a log link") if family.link.name == "log" and not family.is_linear else ""
    yield Sentence(say(kind, family=retold(family.adjective), link=link))
    if terms := fixed_in_words(formula.fixed.terms, analysis):
        yield Sentence(capital(say("{model} had fixed effects of {terms}", model=name, terms=terms)))
    elif formula.fixed.intercept:
        yield Sentence(capital(say("{model} had no fixed effect but the intercept", model=name)))
    if not formula.fixed.intercept:
        yield Sentence(capital(say("{model} had no fixed intercept", model=name)))
    if formula.random:
        yield Sentence(
            capital(say("{model} had {random}", model=name, random=random_in_words(formula.random, analysis)))
        )
    if formula.offsets:
        yield Sentence(
            say(
                "The offset was {terms}", terms=listed(node_label(one.children[0], analysis) for one in formula.offsets)
            )
        )
    for contrast in analysis.codings:
        yield Sentence(
            say(
                "The contrast {label} was coded {weights}",
                label=quoted(label_of(contrast, analysis)),
                weights=coding_of(contrast, analysis),
            )
        )
    if analysis.factorial and analysis.factorial.factors:
        yield Sentence(coding(analysis.factorial.factors))
    if baseline.weights:
        yield Sentence(
            say(
                "Rows were weighted by {label}, as {kind}",
                label=label_of(baseline.weights, analysis),
                kind=retold(family.weights or ""),
            )
        )
    if formula.dispersion:
        terms = fixed_in_words(formula.dispersion.terms, analysis) or say("intercept")
        yield Sentence(
            say(
                "The logarithm of the {dispersion} depended on {terms}",
                dispersion=retold(family.dispersion or ""),
                terms=terms,
            )
        )
    yield from (Sentence(whole_note(step, analysis)) for step in baseline.simplifications)


def _difference(formula: Formula, other: Formula, analysis: AnalysisRecord) -> str:
    """What one formula has and another lacks."""
    parts = [
        say("an intercept") if formula.fixed.intercept and not other.fixed.intercept else "",
        fixed_in_words((term for term in formula.fixed.terms if term not in other.fixed), analysis),
        *(
            say("an offset of {label}", label=node_label(one.children[0], analysis))
            for one in formula.offsets
            if one not in other.offsets
        ),
        random_in_words((term for term in formula.random if term not in other.random), analysis),
    ]
    return listed(filter(None, parts))


def _tested(analysis: AnalysisRecord) -> Iterator[Sentence]:
    formulas = {fit.name: fit.specification for fit in analysis.models}
    refits, steps = dict[str, list[str]](), list[Sentence]()
    for name, formula in list(formulas.items())[1:]:
        reference = analysis.reference_of(name) or BASELINE
        added, dropped = (
            _difference(formula, formulas[reference], analysis),
            _difference(formulas[reference], formula, analysis),
        )
        changes = [
            say("added {terms}", terms=added) if added else "",
            say("dropped {terms}", terms=dropped) if dropped else "",
        ]
        yield Sentence(
            say(
                "The model {model} was tested against {reference}, and {changes}",
                model=named(name),
                reference=named(reference),
                changes=listed(filter(None, changes)) or say("had the same terms"),
            )
        )
        if others := listed(
            named(test.against) for test in analysis.tests if test.model == name and test.against != reference
        ):
            yield Sentence(say("The model {model} was also tested against {others}", model=named(name), others=others))
        for fit in [fit for fit in analysis.paired_models if fit.test == fit.name == name]:
            against = (
                "" if fit.against in (None, reference) else " " + say("against {model}", model=named(fit.against or ""))
            )
            test = named(name) + against
            if slopes := _difference(fit.specification, formula, analysis):
                sloped = {
                    term for one in fit.specification.random if one not in formula.random for term in one.effects.terms
                }
                is_usual = (
                    not against and sloped == set(formula.fixed.terms) - set(formulas[reference].fixed.terms) != set()
                )
                refits.setdefault(slopes.replace(added, say("the tested terms")) if is_usual else slopes, []).append(
                    test
                )
            where = capital(say("in the test of {tests}", tests=test))
            steps += [Sentence(f"{where}, {uncapital(whole_note(step, analysis))}") for step in fit.simplifications]
    for slopes, tests in refits.items():
        where = say_n("In the test of {models}", "In the tests of {models}", len(tests), models=listed(tests))
        where = say("In each test") if 1 < len(tests) == len(analysis.tests) else where
        yield Sentence(say("{test}, both models were refitted with {slopes}", test=where, slopes=slopes))
    yield from steps


def _troubles(analysis: AnalysisRecord) -> Iterator[Sentence]:
    if failed := which_fits(analysis, lambda fit: not fit.converged):
        yield Sentence(say("{fit} did not converge", fit=failed))
    if singular := which_fits(analysis, lambda fit: fit.singular):
        yield Sentence(say("{fit} was singular", fit=singular))


def robustness(curve: Curve) -> Sentence:
    """What a specification curve varied."""
    rows = curve.specifications
    levels = {key: dict.fromkeys(choice_label(key, getattr(row, key), curve) for row in rows) for key in CHOICES}
    varied = listed(f"{say(CHOICES[key])} ({', '.join(own)})" for key, own in levels.items() if len(own) > 1)
    rules = [
        f"{quoted(choice_label('exclusions', name, curve))} ({settings_in_words(own) or say('none')})"
        for name, own in curve.exclusions.items()
    ]
    text = say_n(
        "We repeated the comparison of {model} with {against} in {n} specification",
        "We repeated the comparison of {model} with {against} in {n} specifications",
        len(rows),
        model=named(curve.model),
        against=named(curve.against),
    )
    text += say(", which crossed the alternatives for {choices}", choices=varied) if varied else ""
    text += ". " + say("The exclusions were {rules}", rules=listed(rules)) if len(rules) > 1 else ""
    return Sentence(text, "simonsohn2020")
