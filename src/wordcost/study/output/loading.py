"""Reading stored results, and filling in what the first files of format 1 do not state."""

from pathlib import Path, PurePosixPath
from typing import Any

from wordcost.core.options import section_type
from wordcost.models.formula.terms import parse_formula
from wordcost.predictors.lexical import BUILT_IN
from wordcost.predictors.predictor import Predictor
from wordcost.predictors.registry import KINDS
from wordcost.report.checks.section import every_section
from wordcost.results.corpus import CorpusRecord, MethodRecord
from wordcost.results.study import FILE_NAME, Formats, StudyRecord
from wordcost.study.output.provenance import describe_method


def stored_in(place: Path) -> Path:
    """The results in a folder. They may have been compressed, to be kept or sent."""
    packed = place / f"{FILE_NAME}.gz"
    if not place.is_dir():
        return place
    return packed if packed.is_file() and not (place / FILE_NAME).exists() else place / FILE_NAME


def read_results(path: Path) -> StudyRecord:
    """The record in a results.json."""
    record = StudyRecord.read(path, {section.name: section.row for section in every_section()})
    if record.formats:
        return record
    names = list(map(PurePosixPath, record.files))

    def suffixes(folder: str) -> list[Any]:
        return sorted(
            {name.suffix[1:] for name in names if name.parent.name == folder}
            & {"pdf", "svg", "png", "csv", "tex", "docx", "md"}
        )

    formats = Formats(figures=suffixes("figures"), tables=suffixes("tables"), rows=bool(suffixes("r")))
    return record.changed(formats=formats, corpora=[_described(corpus, record) for corpus in record.corpora])


def _described(corpus: CorpusRecord, record: StudyRecord) -> CorpusRecord:
    formulas = [parse_formula(fit.formula) for analysis in record.analyses_of(corpus) for fit in analysis.models]
    used = {variable.column for formula in formulas for variable in formula.fixed.variables}
    predictors = {}
    for name, stored in corpus.predictors.items():
        if stored.kind and stored.kind in KINDS.built_in:
            method = describe_method(
                name, _rebuilt(KINDS[stored.kind], stored.given), used, corpus.inputs.get(name, {})
            )
        else:
            source = f"a predictor of the kind “{stored.kind}”"
            method = MethodRecord(source=source, citations=[], settings=stored.given, revision=None)
        predictors[name] = stored.changed(method=method)
    cited = {column.name: one.cited_works([column.name]) for one in BUILT_IN for column in one.declare()}
    columns = [column.changed(citations=cited.get(column.name, [])) for column in corpus.columns]
    return corpus.changed(predictors=predictors, columns=columns)


def _rebuilt(kind: type[Predictor], given: dict[str, Any]) -> Predictor:
    """Unchecked, since its files are known only by name."""
    parts = {key: _rebuilt(part, one) for key, one in given.items() if one and (part := section_type(kind, key))}
    return kind.model_construct(None, **given | parts)
