"""Each language's declared rules."""

import pytest
import wordfreq

from wordcost.core.languages import language_of
from wordcost.core.text import number_sentences
from wordcost.language.ngram import tokenise


def test_every_language_with_frequencies_has_a_name():
    assert [code for code in wordfreq.available_languages() if language_of(code).name == code] == []


@pytest.mark.parametrize(("code", "name"), [("et", "Estonian"), ("pt_BR", "Portuguese"), ("tlh", "tlh"), ("", "")])
def test_a_code_is_kept_and_named(code, name):
    assert (language_of(code).code, language_of(code).name) == (code, name)


def test_titles_and_elisions_belong_to_their_language():
    words = ["Mme.", "Roy"]
    assert (number_sentences(words, "fr"), number_sentences(words, "tlh")) == ([1, 1], [1, 2])
    assert (tokenise("d'or", "fr"), tokenise("d'or", "en")) == (["d'", "or"], ["d'or"])
