"""What wordcost knows of each language's writing: sentences, elisions, spacing, apostrophes and hyphens."""

import re
from dataclasses import dataclass, replace
from functools import cache
from typing import ClassVar

# With those of the Indian, East Asian, Arabic, Armenian, Ethiopic, Khmer and Burmese scripts, which have no other use.
_STOPS = ".!?…\u0964\u0965\u3002\uff61\uff0e\uff01\uff1f\u061f\u06d4\u0589\u1362\u17d4\u104b"


@dataclass(frozen=True, kw_only=True)
class Language:
    """How a language is written. Forms are in lower case, with the plain apostrophe and hyphen.

    Args:
        code: As the user gave it.
        name: In English.
        stops: The marks that can end a sentence.
        titles: Abbreviations whose full stop ends no sentence, without that stop.
        spaced: Whether spaces stand between words.
        spaced_marks: Punctuation that a space sets off from its word, as French does with `?`.
        elisions: Words that lean on the next, as `l'` does.
        contractions: Words that lean on the one before, as `n't` does.
        enclitics: Words that a hyphen joins to the one before, as in `dit-il`.
        unbroken: Patterns of single words that seem to hold an elision or an enclitic.
        full_forms: What an elided or contracted form stands for, where it is always the same word.

    >>> language_of("fr-CA").name, language_of("zh").spaced, language_of("tlh").name
    ('French', False, 'tlh')
    """

    # These are the same in every language, so that a word list of no declared language is folded as a text is.
    apostrophes: ClassVar[str] = "’ʼ\u00b4\u2032\u02b9\uff07"
    # After a letter these are apostrophes too; before one they open a quotation.
    reversed_apostrophes: ClassVar[str] = "‘`\u201b"
    hyphens: ClassVar[str] = "\u2010\u2011\u2012\u2212\ufe63\uff0d"

    code: str
    name: str
    stops: str = _STOPS
    titles: tuple[str, ...] = ()
    spaced: bool = True
    spaced_marks: str = ""
    elisions: tuple[str, ...] = ()
    contractions: tuple[str, ...] = ()
    enclitics: tuple[str, ...] = ()
    unbroken: tuple[str, ...] = ()
    full_forms: tuple[tuple[str, str], ...] = ()

    def is_title_or_initial(self, stem: str) -> bool:
        """Whether a full stop after this belongs to it, and ends no sentence."""
        return stem.lower() in self.titles or (len(stem) == 1 and stem.isupper() and stem != "I")


def any_of(forms: tuple[str, ...]) -> str:
    """A regular expression for any of these forms, which matches nothing if there are none."""
    return f"(?:{'|'.join(map(re.escape, sorted(forms, key=len, reverse=True))) or '(?!)'})"


def _forms(listed: str) -> tuple[str, ...]:
    return tuple(listed.split())


def _pairs(listed: str) -> tuple[tuple[str, str], ...]:
    return tuple((key, value.replace("_", " ")) for key, value in re.findall(r"(\S+)=(\S+)", listed))


ENGLISH = Language(
    code="en",
    name="English",
    titles=_forms("mr mrs ms dr prof st jr sr vs cf fig mt gen col capt lt sgt rev e.g i.e"),
    contractions=_forms("n't 's 're 've 'm 'll 'd"),
    unbroken=(r"o'\w+",),
    full_forms=_pairs("n't=not 're=be 'm=be 've=have 'll=will ca=can wo=will"),
)
FRENCH = Language(
    code="fr",
    name="French",
    titles=_forms("m mm mme mlle dr pr st ste cf fig p pp av bd env ex j.-c"),
    spaced_marks="«‹»›!?;:%",
    elisions=_forms("c' d' j' l' m' n' s' t' qu' jusqu' lorsqu' puisqu' quoiqu'"),
    enclitics=_forms("je tu il ils elle elles on nous vous ce moi toi lui leur le les la y en ci là"),
    unbroken=_forms(r"aujourd'hui quelqu'une? presqu'îles? prud'hom\w+ rendez-vous garde-à-vous"),
    full_forms=_pairs("l'=le d'=de qu'=que n'=ne j'=je c'=ce s'=se m'=me t'=te"),
)
_NAMES = _pairs(
    """af=Afrikaans ar=Arabic bg=Bulgarian bn=Bengali bs=Bosnian ca=Catalan cs=Czech cy=Welsh da=Danish de=German
    es=Spanish et=Estonian eu=Basque fa=Persian fi=Finnish fil=Filipino ga=Irish gl=Galician he=Hebrew
    hr=Croatian hu=Hungarian hy=Armenian id=Indonesian is=Icelandic it=Italian ka=Georgian kk=Kazakh
    ko=Korean la=Latin lt=Lithuanian lv=Latvian mk=Macedonian mr=Marathi ms=Malay mt=Maltese nb=Norwegian_Bokmål
    ne=Nepali nl=Dutch nn=Norwegian_Nynorsk no=Norwegian pl=Polish pt=Portuguese ro=Romanian ru=Russian
    sh=Serbo-Croatian sk=Slovak sl=Slovenian sq=Albanian sr=Serbian sv=Swedish sw=Swahili ta=Tamil te=Telugu
    tr=Turkish uk=Ukrainian ur=Urdu vi=Vietnamese"""
)
_UNSPACED = _pairs("bo=Tibetan ja=Japanese km=Khmer lo=Lao my=Burmese th=Thai yue=Cantonese zh=Chinese")
_LANGUAGES = {
    language.code: language
    for language in (
        ENGLISH,
        FRENCH,
        Language(code="el", name="Greek", stops=_STOPS + ";"),
        # A vertical bar is often typed for the danda.
        Language(code="hi", name="Hindi", stops=_STOPS + "|", titles=_forms("डॉ डा प्रो पं")),
        *(Language(code=code, name=name) for code, name in _NAMES),
        *(Language(code=code, name=name, spaced=False) for code, name in _UNSPACED),
    )
}


@cache
def language_of(code: str) -> Language:
    """The language of a code such as `fr` or `zh-Hant`. An unknown one gets the general rules, and its code as name."""
    known = _LANGUAGES.get(re.split("[-_]", code.lower())[0])
    return replace(known, code=code) if known else Language(code=code, name=code)
