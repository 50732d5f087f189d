"""A trained model: edit costs and a validator. It holds numbers only, so it serves either language."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import Field, PositiveFloat, ValidationError

from wordcost.core.errors import InputError, warn
from wordcost.core.options import Options
from wordcost.core.storage import digest, writing
from wordcost.core.text import sentence_mark
from wordcost.files.disk import read_text
from wordcost.paraphrase.pairs.gold import check_size
from wordcost.paraphrase.pairs.phrases import Pair
from wordcost.paraphrase.resources.finding import Resources
from wordcost.paraphrase.systems.edits import RESTARTS, TUNING_PAIRS, Costs, tune_costs
from wordcost.paraphrase.systems.embeddings import ENCODERS, Encoder
from wordcost.paraphrase.systems.running import run_systems
from wordcost.paraphrase.systems.words import Words
from wordcost.paraphrase.validation.training import Lesson, train_validator
from wordcost.paraphrase.validation.validator import Validator

MAX_TRAINING_PAIRS = 20_000
_SHIPPED = Path(__file__).parent / "models"


class Model(Options):
    """`trained_on` maps each corpus's name to its fingerprint, and `sentences` holds a checksum of each sentence.

    `resources` are those that it has come to rely on.
    """

    format: Literal[1, 2] = 2
    language: str
    tokenisation: str = "as in the gold"
    trained_on: dict[str, str]
    sentences: list[str] = []
    resources: list[str]
    encoder: str | None
    costs: list[PositiveFloat] = Field(min_length=len(Costs()), max_length=len(Costs()))
    validator: Validator

    def save(self, path: Path) -> None:
        """As JSON."""
        with writing(path) as scratch:
            scratch.write_text(self.model_dump_json() + "\n", "utf-8")

    def check(self, resources: Resources, encoder: Encoder | None) -> None:
        """Stop if it cannot run with these, and warn if it will run worse than it was trained to."""
        if bool(encoder) != bool(self.encoder):
            remedy = f"Give --embeddings {self.encoder}." if self.encoder else "Leave --embeddings out."
            raise InputError(f"The model was trained with{'' if self.encoder else 'out'} embeddings.", remedy=remedy)
        if encoder and self.encoder and encoder.name.rpartition("/")[2] != self.encoder.rpartition("/")[2]:
            warn(
                f"The validator was trained on the embeddings of {self.encoder}, and is given those of {encoder.name}."
            )
        missing = [name for name in self.resources if name not in resources.paths]
        if missing and resources.language == self.language:
            warn(f"The validator was trained with {', '.join(missing)}, and will be less accurate without.")


def shipped_path(encoder: str | None = None, language: str = "en") -> Path:
    """The validator that comes with the package: for four systems, or for five with this encoder or one like it."""
    if encoder is None:
        return _SHIPPED / "four-systems.json"
    name = encoder.rpartition("/")[2]
    suited = next((code for code, known in ENCODERS.items() if known.rpartition("/")[2] == name), language)
    return _SHIPPED / ("five-systems.json" if suited == "en" else "five-systems-multilingual.json")


def load_model(path: Path) -> Model:
    """A file that `Model.save` wrote."""
    remedy = "Make one with: wordcost paraphrase train"
    try:
        stored = json.loads(read_text(path, limit=50 * 2**20))
    except (ValueError, RecursionError):
        raise InputError("This is not a paraphrase model.", remedy=remedy, path=path) from None
    if not isinstance(stored, dict) or stored.get("format") not in (1, 2):
        raise InputError("This is not a paraphrase model of format 1 or 2.", remedy=remedy, path=path)
    try:
        return Model.model_validate(stored)
    except ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"]))
        raise InputError(f"The paraphrase model is damaged at {place[:80]!r}.", remedy=remedy, path=path) from None


def fingerprint(pairs: Sequence[Pair]) -> str:
    """Of a corpus's sentences."""
    return digest(*(" ".join(side) for pair in pairs for side in pair.lower))[:16]


def sentence_marks(pairs: Sequence[Pair]) -> list[str]:
    """By which a model recognises the sentences that it learnt from."""
    return sorted({sentence_mark(side) for pair in pairs for side in pair.lower})


def tuned_costs(gold: Sequence[Pair], resources: Resources, restarts: int, seed: int) -> Costs:
    """Tuned on as many pairs as in the paper, drawn at random."""
    drawn = np.random.default_rng(seed).permutation(len(gold))[:TUNING_PAIRS]
    return tune_costs(
        Words([gold[k] for k in drawn], resources.language, resources.lexicon), restarts=restarts, seed=seed
    )


def lessons_of(pairs: Sequence[Pair], resources: Resources, costs: Costs, encoder: Encoder | None) -> list[Lesson]:
    """All the evidence on some gold, held in memory; and then on the same pairs reversed, as more examples."""
    check_size(len(pairs), limit=MAX_TRAINING_PAIRS)
    orders = pairs, [pair.reversed() for pair in pairs]
    return [Lesson(evidence) for order in orders for evidence in run_systems(order, resources, costs, encoder)]


def train_model(
    gold: Sequence[Pair],
    resources: Resources,
    *,
    trained_on: dict[str, str],
    encoder: Encoder | None = None,
    restarts: int = RESTARTS,
    seed: int = 0,
) -> Model:
    """Tune the edits and train the validator, on gold with word links."""
    check_size(len(gold), limit=MAX_TRAINING_PAIRS)
    costs = tuned_costs(gold, resources, restarts, seed)
    return Model(
        language=resources.language,
        trained_on=trained_on,
        sentences=sentence_marks(gold),
        resources=list(resources.paths),
        encoder=encoder.name if encoder else None,
        costs=list(costs),
        validator=train_validator(lessons_of(gold, resources, costs, encoder), np.ones(2 * len(gold), bool), seed=seed),
    )
