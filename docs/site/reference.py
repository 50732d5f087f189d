"""The site's references of functions and of study keys, as Markdown, from the code."""

import inspect
import json
from pathlib import PurePath

import wordcost
from wordcost.corpora.registry import RAW_FORMATS, READERS
from wordcost.gaze import registry as regions
from wordcost.gaze.conventions import Conventions
from wordcost.predictors.registry import KINDS
from wordcost.study.checks.check import every_check
from wordcost.study.spec import settings
from wordcost.study.spec.measures import MeasureOptions

_PREDICTOR_PAGES = {
    "pcfg": "grammars",
    "anaphora": "anaphora",
    "discourse": "anaphora",
    "paraphrase": "lexical-variation",
}
_PREDICTOR_PAGES |= dict.fromkeys(("locality", "nodes", "attention", "masked-model"), "memory")
_READER_PAGES = dict.fromkeys(RAW_FORMATS, "raw-files") | dict.fromkeys(("asc", "da1"), "eye-trackers")
_PREDICTOR_PAGES["archived"] = _READER_PAGES["archived"] = "archive"
_TYPES = {"string": "text", "integer": "a whole number", "number": "a number", "boolean": "true or false"}
_BOUNDS = {"minimum": "at least", "exclusiveMinimum": "above", "maximum": "at most", "exclusiveMaximum": "below"}
# Each name that a section can choose, with the page that explains it and its settings.
CHOICES = {
    "`[corpora.NAME]`, by `name` or `format`": [
        (name, _READER_PAGES.get(name, "corpora"), READERS[name]) for name in READERS.built_in
    ],
    "`[predictors.NAME]`, by `kind`": [
        (name, _PREDICTOR_PAGES.get(name, "predictors"), KINDS[name]) for name in KINDS.built_in
    ],
    "`[regions.NAME]`, by `kind`": [(name, "eye-tracking", kind) for name, kind in regions.KINDS.items()],
}
_SECTIONS = [
    ("The top of the file", "study.md#top-level", [settings.StudyOptions]),
    ("`[analysis]`", "study.md#analysis", [settings.AnalysisOptions, *every_check()]),
    ("`[analysis.exclude]`", "study.md#analysisexclude", [settings.Exclusions]),
    ("`[analysis.robustness]`", "study.md#robustness", [settings.Robustness]),
    ("`[measures.NAME]`", "study.md#measuresname", [MeasureOptions]),
    ("`[fixations]`", "eye-tracking.md#conventions-and-cleaning", [Conventions]),
    ("`[synthesis]`", "several-corpora.md#what-is-pooled", [settings.SynthesisOptions]),
]


def functions():
    """A directive for each public function and class."""
    blocks = []
    for name in sorted(wordcost.__all__, key=str.lower):
        if inspect.isclass(public := getattr(wordcost, name)):
            # Results are never made by hand, so their classes show no arguments.
            arguments = "" if "Args:" in public.__doc__ else "()"
            blocks.append(f".. autoclass:: wordcost.{name}{arguments}\n   :members:")
        elif callable(public):
            blocks.append(f".. autofunction:: wordcost.{name}")
    return "".join(f"\n```{{eval-rst}}\n{block}\n```\n" for block in blocks)


def _takes(schema):
    """A key's JSON schema in words."""
    if choices := schema.get("anyOf"):
        return ", or ".join(dict.fromkeys(_takes(one) for one in choices if one.get("type") != "null"))
    if "enum" in schema or "const" in schema:
        return " or ".join(f"`{json.dumps(value)}`" for value in schema.get("enum") or [schema["const"]])
    if schema.get("type") == "array":
        return f"a list ({_takes(schema['items'])})" if schema.get("items") else "a list"
    if schema.get("format") == "path":
        return "a path"
    bounds = [f"{words} {schema[key]:,g}" for key, words in _BOUNDS.items() if key in schema]
    return ", ".join([_TYPES.get(schema.get("type"), "a section of keys"), *bounds])


def _written(value):
    if isinstance(value, PurePath):
        value = value.as_posix()
    is_shown = value not in ("", []) and isinstance(value, str | int | float | list)
    return f"`{json.dumps(value, ensure_ascii=False)}`" if is_shown else ""


def _table(heading, page, kinds):
    rows = [f"\n{heading}\n\n[What these mean](../{page})\n\n| key | takes | default |\n| --- | --- | --- |"]
    for kind in kinds:
        schemas = kind.model_json_schema(by_alias=False)["properties"]
        for key, field in kind.model_fields.items():
            default = "required" if field.is_required() else _written(field.get_default(call_default_factory=True))
            if kind is settings.AnalysisOptions and key in settings.STRICT_ANALYSIS:
                default = f"{_written(settings.STRICT_ANALYSIS[key])} in format 2; {default or 'none'} in format 1"
            rows.append(f"| `{key}` | {_takes(schemas[key])} | {default} |")
    return "\n".join([*rows, ""])


def keys():
    """A table for each section of a study, and for each format and kind."""
    sections = [_table(f"## {heading}", page, kinds) for heading, page, kinds in _SECTIONS]
    for section, choices in CHOICES.items():
        sections.append(f"\n## {section}\n")
        sections += [_table(f"### `{name}`", f"{page}.md", [kind]) for name, page, kind in choices]
    return "".join(sections)
