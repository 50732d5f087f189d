"""The coefficients of both resolvers for one language, and their file."""

import json
from functools import cache
from pathlib import Path
from typing import Annotated, Literal, Self

import pandas as pd
from pydantic import Field, ValidationError, model_validator

from wordcost.anaphora.mentions.lexicon import load_lexicon
from wordcost.anaphora.resolvers.features import Group
from wordcost.anaphora.resolvers.logit import SEPARATOR, group_of
from wordcost.anaphora.resolvers.memory import MAX_WINDOW
from wordcost.anaphora.resolvers.pairs import INTERCEPT, PAIR_FEATURES
from wordcost.annotation.documents import Document
from wordcost.annotation.placing import letters
from wordcost.core.errors import InputError
from wordcost.core.options import Options
from wordcost.core.storage import digest, writing
from wordcost.files.disk import read_text

FOLDER = Path(__file__).parent / "coefficients"
MAX_MODEL_BYTES = 20 * 2**20
Shipped = Literal["first", "plain", "neural"]
Weights = dict[str, Annotated[float, Field(ge=-100, le=100)]]


def mode_name(*, gold_chains: bool, incremental: bool) -> str:
    """Each way of reading has weights of its own, since the model's own chains are less to be trusted than gold."""
    return f"{'gold' if gold_chains else 'own'} chains, {'incremental' if incremental else 'whole sentence'}"


MODES = [mode_name(gold_chains=gold, incremental=cut) for gold in (False, True) for cut in (False, True)]


class Stages(Options):
    """Weights for predicting the referent before the pronoun is seen, and after."""

    before: Weights
    after: Weights


class Training(Options):
    """What a model learnt from. `documents` are checksums of their letters."""

    source: str
    n_pronouns: int
    fingerprint: str
    documents: list[str]


class LanguageModel(Options):
    """The model whose attention has weights, and how many of its layers. They mean nothing for another `revision`."""

    name: str
    revision: str
    layers: int = Field(ge=1, le=1000)


class Model(Options):
    """Weights over features that wordcost defines. It holds no word of any corpus.

    `next_mention` says which entity comes next, in any form, and `production` whether it then comes as a pronoun.
    """

    format: Literal[1, 2] = 1
    language: Literal["en", "fr"]
    tokenisation: str = "Universal Dependencies"
    training: Training
    window: int = Field(ge=1, le=MAX_WINDOW)
    without: list[Group]
    pair: Weights
    entity: dict[str, Stages]
    next_mention: Weights = {}
    production: Weights = {}
    attention: LanguageModel | None = None
    sharpness: list[tuple[Annotated[float, Field(gt=0)], Annotated[float, Field(gt=0, le=10)]]] = [(1, 1)]

    @model_validator(mode="after")
    def _whole(self) -> Self:
        if set(self.pair) != {INTERCEPT, *PAIR_FEATURES} or set(self.entity) != set(MODES):
            raise ValueError("some weights are missing")
        if abs(sum(share for share, _ in self.sharpness) - 1) > 1e-9:
            raise ValueError("the shares of sharpness must add up to 1")
        return self

    def save(self, path: Path) -> None:
        """Write it as JSON."""
        with writing(path) as scratch:
            scratch.write_text(json.dumps(self.model_dump(), indent=0, ensure_ascii=False) + "\n", "utf-8")

    def coefficients(self, mode: str) -> pd.DataFrame:
        """`resolver`, `group`, `feature`, `pronouns` (the kind that the weight is added for) and `weight`."""
        rows = [("pair", "", name, "all", weight) for name, weight in self.pair.items()]
        for name, weight in self.entity[mode].after.items():
            feature, _, context = name.partition(": ")[2].partition(SEPARATOR)
            rows.append(("entity", group_of(name), feature, context or "all", weight))
        return pd.DataFrame(rows, columns=["resolver", "group", "feature", "pronouns", "weight"])


def checksum(document: Document) -> str:
    """The same for two conversions of one text."""
    return digest(letters(document.text))[:10]


def model_file(path: Path | None, language: str, shipped: Shipped = "plain") -> Path:
    """The user's file, or else one that ships."""
    return path or FOLDER / f"{load_lexicon(language).language}-{shipped}.json"


def load_model(path: Path | None, language: str, shipped: Shipped = "plain") -> Model:
    """A model for this language."""
    path = model_file(path, language, shipped)
    model = _parse(read_text(path, limit=MAX_MODEL_BYTES), path)
    if model.language != language:
        cause = f"The model is for {model.language}, and the text is in {language}."
        raise InputError(cause, remedy="Set the text's language, or use another model.", path=path)
    return model


@cache
def _parse(text: str, path: Path) -> Model:
    try:
        return Model.model_validate_json(text)
    except ValidationError as failure:
        error = failure.errors()[0]
        problem = f"{'.'.join(map(str, error['loc']))[:80]} {error['msg']}".strip()
        cause = f"This is not a pronoun model in format 1 or 2 ({problem})."
        raise InputError(cause, remedy="Make one with: wordcost anaphora train", path=path) from None
