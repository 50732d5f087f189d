"""What the resolvers know about words: the pronouns, and the model-labelled lists under `lexicons/`."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

import simplemma

from wordcost.core.errors import warn
from wordcost.core.options import choose
from wordcost.core.text import fold
from wordcost.files.source import read_source

FOLDER = Path(__file__).parent / "lexicons"
# That of the models which are trained today. One in an earlier format reads text by the rules that it learnt under.
FORMAT = 2


class Pronoun(NamedTuple):
    """What a form shows by itself. Only a `target` has a cost; the others are resolved to keep chains whole."""

    gender: str
    number: str
    case: str
    target: bool = True

    @property
    def referent(self) -> str:
        """What kind of thing it stands for. He and she are one kind, so that no weight can favour either."""
        return "plural" if self.number == "plural" else "neuter" if self.gender == "neuter" else "singular"


def _paradigm(gender: str, number: str, target: bool = True, **cases: str) -> dict[str, Pronoun]:
    return {form: Pronoun(gender, number, case, target) for case, forms in cases.items() for form in forms.split()}


PRONOUNS = {
    "en": _paradigm("masculine", "singular", subject="he", object="him", possessive="his")
    | _paradigm("feminine", "singular", subject="she", either="her", object="hers")
    | _paradigm("neuter", "singular", either="it", possessive="its")
    | _paradigm("unknown", "plural", subject="they", object="them theirs", possessive="their")
    | _paradigm("neuter", "singular", False, demonstrative="this that")
    | _paradigm("unknown", "plural", False, demonstrative="these those"),
    "fr": _paradigm("masculine", "singular", subject="il", object="le")
    | _paradigm("feminine", "singular", subject="elle", object="la")
    | _paradigm("unknown", "singular", object="l'", dative="lui")
    | _paradigm("masculine", "plural", subject="ils", dative="eux")
    | _paradigm("feminine", "plural", subject="elles")
    | _paradigm("unknown", "plural", object="les")
    | _paradigm("unknown", "singular", False, possessive="son sa ses")
    | _paradigm("unknown", "plural", False, possessive="leur leurs"),
}
# First and second persons, each under the name of its referent.
SPEAKERS = {
    language: {form: forms.split()[0] for forms in groups for form in forms.split()}
    for language, groups in {
        "en": ("i me my mine myself", "we us our ours ourselves 's", "you your yours yourself yourselves"),
        "fr": (
            "je j' me m' moi moi-même mon ma mes",
            "nous notre nos",
            "tu te t' toi ton ta tes",
            "vous votre vos",
            "on",
        ),
    }.items()
}
_OTHERS = {
    "en": {
        "reflexive": "himself herself itself themselves",
        "relative": "who whom whose which",
    },
    "fr": {
        "reflexive": "se s' soi lui-même elle-même eux-mêmes elles-mêmes",
        "relative": "qui que qu' dont où lequel laquelle lesquels lesquelles",
        "demonstrative pronoun": "ce c' ça cela ceci en y",
    },
}


@dataclass(frozen=True)
class Lexicon:
    """One language, for models of one `format`.

    `causality` is each verb's bias, from -1 (the object is the cause) to 1 (the subject is).
    """

    language: str
    pronouns: Mapping[str, Pronoun]
    speakers: Mapping[str, str]
    other_pronouns: Mapping[str, str]
    kinds: Mapping[str, str]
    genders: Mapping[str, str]
    first_names: Mapping[str, str]
    person_endings: tuple[str, ...]
    personal_verbs: frozenset[str]
    determiners: Mapping[str, str]
    connectives: Mapping[str, str]
    expletives: Mapping[str, frozenset[str]]
    causality: Mapping[str, float]
    format: int = 1
    taking_people: frozenset[str] = frozenset()
    spatial: frozenset[str] = frozenset()
    personal_prepositions: frozenset[str] = frozenset()

    @cached_property
    def verbs(self) -> frozenset[str]:
        """The lemmas of all that are listed."""
        return self.personal_verbs | self.taking_people | {verb.partition("_")[0] for verb in self.causality}

    def kind(self, lemma: str) -> str:
        """person, animal, group, place, time or thing."""
        return self.kinds.get(lemma) or ("person" if lemma.endswith(self.person_endings) else "thing")


def spelling(form: str) -> str:
    """A form as the lists have it, without the hyphen of an inverted clitic.

    >>> spelling("-t-Il"), spelling("L’")
    ('il', "l'")
    """
    form = fold(form)
    return form.removeprefix("-t-").lstrip("-") or form if form.startswith("-") else form


def load_lexicon(language: str, causality: Path | None = None, *, format: int = FORMAT) -> Lexicon:
    """A language's lists, with a user's verb norms in place of the shipped ones if a file is given."""
    choose(language, PRONOUNS, "language for pronouns")
    lexicon = _shipped(language) if format == 1 else _extended(language)
    if not causality:
        return lexicon
    verbs = read_causality(causality)
    if inflected := [verb for verb in verbs if "_" not in verb and simplemma.lemmatize(verb, language) not in verbs]:
        warn(f"{causality.name} must list lemmas, and these look inflected: {', '.join(inflected[:10])}.")
    return replace(lexicon, causality=verbs)


def read_causality(path: Path) -> dict[str, float]:
    """A table of `verb` (a lemma) and `bias`."""
    source = read_source(path, ["verb", "bias"])
    verbs, biases = source.labels("verb").map(fold), source.numbers("bias")
    remedy = "Give -1 (the object is the cause) to 1 (the subject is); divide a scale of -100 to 100 by 100."
    source.refuse("bias", ~biases.between(-1, 1), "is not between -1 and 1", remedy)
    source.refuse("verb", verbs.duplicated(), "is listed twice", "Keep one row for each verb.")
    return dict(zip(verbs, biases, strict=True))


def _inverse(lists: Mapping[str, str]) -> dict[str, str]:
    return {word: label for label, words in lists.items() for word in words.split()}


@cache
def _shipped(language: str) -> Lexicon:
    lists = tomllib.loads((FOLDER / f"{language}.toml").read_text("utf-8"))
    genders = _inverse({gender: lists[gender] for gender in ("masculine", "feminine")})
    kinds = _inverse({kind: lists[kind] for kind in ("time", "place", "group", "animal", "person")})
    return Lexicon(
        language=language,
        pronouns=PRONOUNS[language],
        speakers=SPEAKERS[language],
        other_pronouns=_inverse(_OTHERS[language]),
        kinds=kinds | dict.fromkeys(genders, "person") | dict.fromkeys(lists["not_person"].split(), "thing"),
        genders=genders,
        first_names=_inverse({gender: lists[f"{gender}_names"] for gender in ("masculine", "feminine")}),
        person_endings=tuple(lists["person_endings"].split()),
        personal_verbs=frozenset(lists["personal_verbs"].split()),
        determiners=_inverse(lists["determiners"]),
        connectives=_inverse(lists["connectives"]),
        expletives={use: frozenset(words.split()) for use, words in lists["expletives"].items()},
        causality=read_causality(FOLDER / f"causality-{language}.tsv"),
    )


@cache
def _extended(language: str) -> Lexicon:
    """With more names and verbs, and with a cost for French possessives and *leur*."""
    first, lists = _shipped(language), tomllib.loads((FOLDER / f"{language}-2.toml").read_text("utf-8"))
    causality = {verb: float(bias) for verb, bias in _inverse(lists["causality"]).items()} | dict(first.causality)
    names = _inverse({gender: lists[f"{gender}_names"] for gender in ("masculine", "feminine")})
    return replace(
        first,
        format=2,
        pronouns={form: one._replace(target=one.case != "demonstrative") for form, one in first.pronouns.items()},
        first_names=names | dict(first.first_names),
        causality=causality,
        taking_people=frozenset([*lists["taking_people"].split(), *causality]) - set(lists["also_things"].split()),
        spatial=frozenset(lists["prepositions"]["spatial"].split()),
        personal_prepositions=frozenset(lists["prepositions"]["taking_people"].split()),
    )
