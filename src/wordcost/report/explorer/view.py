"""The explorer's section of the page, which holds its own styles, script and data."""

import jinja2
from markupsafe import Markup

from wordcost.report.explorer.content import corpus_content
from wordcost.report.explorer.earlier import from_samples
from wordcost.report.voice.messages import say, voice
from wordcost.results.study import StudyRecord


def explorer_html(results: StudyRecord) -> Markup:
    """Empty if the results hold no text."""
    corpora = {corpus.name: corpus for corpus in results.corpora}
    shown = [corpus_content(one, corpora[one.corpus], results) for one in results.excerpts or from_samples(results)]
    if not shown:
        return Markup()
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__), autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    content = {"locale": voice().language, "phrases": _script_phrases(), "corpora": shown}
    return Markup(environment.get_template("explorer.html").render(say=say, content=content))


def _script_phrases() -> dict[str, str]:
    """The script puts a value in place of #."""
    return {
        "one_reading": say("one reading"),
        "readings": say("mean of {n} readings", n="#"),
        "quoted": say("region “{words}”", words="#"),
        "not_analysed": say("not analysed"),
        "missing": say("no value"),
        "not_applying": say("does not apply"),
        "others": say("other candidates"),
        "no_antecedent": say("none of these"),
    }
