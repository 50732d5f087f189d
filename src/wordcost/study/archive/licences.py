"""Whether a corpus may be passed on."""

import re

from wordcost.corpora.registry import RAW_FORMATS, READERS
from wordcost.study.stages.corpus_run import CorpusRun

# Any other built-in reader is that of somebody else's corpus.
_OWN_FORMATS = {"table", "fixations", "eyelink", "eyelink-areas", "popeye", "archived", *RAW_FORMATS}
# The whole statement must be one of these, so that a further condition or a doubt keeps the corpus out.
_OPEN = re.compile(r"(CC[ -]?BY|CC0|MIT)( [0-9]\.[0-9])?(, as part of the R package \w+)?\.?", re.IGNORECASE)


def is_published(run: CorpusRun) -> bool:
    """Whether it is a corpus that others gathered, whose participants already have codes."""
    name = READERS.name_of(type(run.section.reader))
    return name in READERS.built_in and name not in _OWN_FORMATS


def reason_to_withhold(run: CorpusRun) -> str | None:
    """Why its words and readings stay out of the archive, if they do."""
    licence = run.corpus.licence.strip()
    if not run.study.options.show_text:
        return "The study has show_text = false."
    if _OPEN.fullmatch(licence) or not (licence or is_published(run)):
        return None
    return f"Its licence is not known to allow that: {licence or 'none is stated.'}"
