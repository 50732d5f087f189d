"""`language_models`: a list that stands for a predictor and a model for each of its names."""

import re
from collections.abc import Mapping
from typing import Any

from wordcost.core.options import OptionError, as_list
from wordcost.study.spec.settings import StudyOptions

_KEYS = ("language_models",)


def with_language_models(options: StudyOptions) -> StudyOptions:
    """The study as if each had been written out. As a section, its other keys are those of every predictor."""
    given = options.language_models
    settings: dict[str, Any] = dict(given) if isinstance(given, dict) else {"models": given}
    names = as_list(settings.pop("models", None))
    if not given:
        return options
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise OptionError("The language models are not listed.", remedy='Write models = ["gpt2", "..."].', keys=_KEYS)
    own = options.analysis.get("models", {})
    predictors, models = dict[str, object](), dict(own) if isinstance(own, Mapping) else {}
    for name in names:
        short = re.split(r"[/\\]", name.rstrip("/\\"))[-1]
        key = re.sub(r"^(?=\d)|\W", "_", short.lower())
        if key in {*predictors, *options.predictors} or short in models:
            remedy = "List each once, or give it a section under [predictors] instead."
            raise OptionError(f"Two predictors or models would be called {short}.", remedy=remedy, keys=_KEYS)
        predictors[key], models[short] = settings | {"kind": "language-model", "model": name}, f"+ {key}_surprisal"
    defaults = {"held_out": True, "perplexity": [f"{key}_surprisal" for key in predictors]}
    analysis = defaults | options.analysis | ({"models": models} if isinstance(own, Mapping) else {})
    return options.model_copy(update={"predictors": options.predictors | predictors, "analysis": analysis})
