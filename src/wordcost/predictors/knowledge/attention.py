"""The language model behind a neural resolver."""

from wordcost.anaphora.resolvers.attending import Attend
from wordcost.anaphora.resolvers.model import LanguageModel
from wordcost.core.errors import UnavailableError
from wordcost.language.networks.hub import ModelVersion, resolve_model

# For each language, the model that training uses unless it is told otherwise, and how many of its layers.
USUAL = {"en": ("openai-community/gpt2", 12), "fr": ("FacebookAI/xlm-roberta-base", 8)}


def pinned(model: LanguageModel) -> ModelVersion:
    """The very version that the weights were fitted to."""
    version = resolve_model(model.name, model.revision)
    if version.revision != model.revision:
        cause = f"The pronoun model was trained with another version of {model.name}."
        raise UnavailableError(cause, remedy="Restore that version, or train the pronoun model again.")
    return version


def attention_of(model: LanguageModel, *, cached: bool) -> Attend:
    """What reads a text with it."""
    version = pinned(model)  # It names the extra to install if torch is absent.
    from wordcost.language.networks.attention import AttentionModel

    return AttentionModel(version, model.layers, cached=cached).read


def for_training(language: str, name: str | None, layers: int | None) -> tuple[LanguageModel, Attend]:
    """A model as it is now, with all its layers unless it is the usual one. Training reads each text several times."""
    name, layers = (name, layers) if name else (USUAL[language][0], layers or USUAL[language][1])
    version = resolve_model(name)
    from wordcost.language.networks.attention import AttentionModel

    reader = AttentionModel(version, layers, cached=True)
    return LanguageModel(name=name, revision=version.revision, layers=reader.n_layers), reader.read
