"""What a program can see of wordcost: names, arguments, commands, flags and study keys, as plain data."""

import dataclasses
import inspect
import json

from pydantic_core import to_jsonable_python
from typer.main import get_command

import wordcost
from wordcost.cli import app
from wordcost.corpora.registry import CATALOGUE, READERS
from wordcost.gaze.conventions import Conventions
from wordcost.gaze.registry import KINDS as REGIONS
from wordcost.predictors.registry import KINDS as PREDICTORS
from wordcost.study.checks.check import every_check
from wordcost.study.spec.settings import AnalysisOptions, Exclusions, Robustness, StudyOptions

REQUIRED = "<required>"


def _plain(value):
    return json.loads(json.dumps(to_jsonable_python(value, fallback=repr)))


def _parameters(function):
    """Each parameter's default, and its place if it can be given by place."""
    found = {}
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        name = "**" if parameter.kind is parameter.VAR_KEYWORD else parameter.name
        is_optional = parameter.default is not parameter.empty or name == "**"
        found[name] = {"default": _plain(parameter.default) if parameter.default is not parameter.empty else None}
        found[name] |= {} if is_optional else {"default": REQUIRED}
        found[name] |= {"place": place} if parameter.kind is parameter.POSITIONAL_OR_KEYWORD else {}
    return found


def _class(kind):
    if issubclass(kind, BaseException):
        return {"bases": {base.__name__: {} for base in kind.__mro__}}
    names = [*dir(kind), *(field.name for field in dataclasses.fields(kind))]
    members = {name: getattr(kind, name, None) for name in names if not name.startswith("_")}
    described = {name: _parameters(one) if inspect.isroutine(one) else {} for name, one in members.items()}
    # Users make these two themselves. The others only come from functions.
    return described | ({"()": _parameters(kind)} if kind.__name__ in ("Column", "Corpus") else {})


def python_names():
    public = {name: getattr(wordcost, name) for name in wordcost.__all__}
    return {
        name: _class(one) if inspect.isclass(one) else _parameters(one) if callable(one) else {}
        for name, one in public.items()
    }


def commands(command=None):
    command = command or get_command(app)
    found = {name: commands(one) for name, one in getattr(command, "commands", {}).items()}
    arguments = [one for one in command.params if one.param_type_name == "argument"]
    for one in command.params:
        names = [f"argument {arguments.index(one)}"] if one in arguments else [*one.opts, *one.secondary_opts]
        found |= {name: {"default": REQUIRED if one.required else _plain(one.default)} for name in names}
    return found


def _keys(kind):
    return {
        name: {"default": REQUIRED if field.is_required() else _plain(field.get_default(call_default_factory=True))}
        for name, field in kind.model_fields.items()
    }


def study_keys():
    sections = {
        "study": StudyOptions,
        "analysis": AnalysisOptions,
        "exclude": Exclusions,
        "robustness": Robustness,
        "fixations": Conventions,
    }
    kinds = {"corpora": READERS, "predictors": PREDICTORS, "regions": REGIONS}
    keys = {name: _keys(kind) for name, kind in sections.items()}
    for check in every_check():
        keys["analysis"] |= _keys(check)
    return keys | {section: {name: _keys(known[name]) for name in known} for section, known in kinds.items()}


def surface():
    return {
        "python": python_names(),
        "commands": commands(),
        "study": study_keys(),
        "catalogue": {name: {} for name in CATALOGUE},
    }


def broken(promised, found, path=""):
    """Every promise that is not kept. Something new is allowed, unless a caller would have to give it."""
    if not isinstance(promised, dict):
        return [] if promised == found else [f"{path} was {promised!r} and is {found!r}"]
    if not isinstance(found, dict):
        return [f"{path} has changed its type"]
    faults = [f"{path}/{key} is gone" for key in promised if key not in found]
    faults += [
        f"{path}/{key} is new and required"
        for key, one in found.items()
        if key not in promised and isinstance(one, dict) and one.get("default") == REQUIRED
    ]
    kept = [key for key in promised if key in found and promised[key] != REQUIRED]
    return faults + [fault for key in kept for fault in broken(promised[key], found[key], f"{path}/{key}")]
