"""What is true of a whole corpus, and may explain why corpora differ."""

from wordcost.core.languages import language_of
from wordcost.core.measures import KNOWN_MEASURES, Measure
from wordcost.core.options import OptionError
from wordcost.study.spec.settings import About
from wordcost.study.stages.corpus_run import CorpusRun


def describe(run: CorpusRun, measure: Measure) -> About:
    """The study's own words, over the catalogue's, over what the corpus shows. A key press may be any of two tasks."""
    languages = sorted({language_of(code).name for code in run.corpus.texts["language"]})
    shown: About = {"language": " and ".join(languages), "measure": measure.label}
    if run.corpus.fixations is not None or measure.name in KNOWN_MEASURES.keys() - {"reading_time"}:
        shown["task"] = "eye tracking"
    return shown | dict(run.corpus.about) | run.section.about


def check_moderators(runs: list[CorpusRun], moderators: list[str]) -> None:
    """Stop unless every corpus has a value for each, and they are all numbers or all words."""
    known = [(run, describe(run, planned.plan.measure)) for run in runs for planned in run.analyses]
    keys = ("synthesis", "moderators")
    for name in moderators:
        for run, about in known:
            if name not in about:
                remedy = f'Add about.{name} = "..." under [corpora.{run.section.name}].'
                raise OptionError(f"The corpus {run.section.name} has no {name}.", remedy=remedy, keys=keys)
        if len({isinstance(about[name], str) for _, about in known}) > 1:
            raise OptionError(f"Some values of {name} are numbers, and some text.", remedy="Give one kind.", keys=keys)
