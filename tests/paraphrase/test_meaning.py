"""Contrasts are told from paraphrases, and changes of syntax are found."""

import re

import pandas as pd
import pytest
from helpers import ROOT
from hypothesis import given
from hypothesis import strategies as st

import wordcost
from wordcost.paraphrase.meaning.contrasts import Contrasts
from wordcost.paraphrase.meaning.word_lists import load_lists
from wordcost.paraphrase.resources.finding import Resources


def acquired(pairs, language="en", **keys):
    table = pd.DataFrame([(k, *both) for k, both in enumerate(pairs)], columns=["pair_id", "source", "target"])
    return wordcost.acquire_paraphrases(table, language=language, catalogue=False, **keys)


@pytest.mark.parametrize(
    ("language", "frame", "one", "other"),
    [
        ("en", "The price {} last week.", "rose", "fell"),
        ("en", "She was {} with the result.", "happy", "unhappy"),
        ("en", "We met on {} at the station.", "Monday", "Friday"),
        ("en", "They bought {} chairs.", "twelve", "14"),
        ("en", "He wore a {} coat.", "red", "blue"),
        ("en", "I wrote to my {} today.", "aunt", "uncle"),
        ("en", "We flew to {} in May.", "Lisbon", "Oslo"),
        ("fr", "Les prix ont {} cette année.", "augmenté", "baissé"),
        ("fr", "Nous avons vu {} du film.", "le début", "la fin"),
        ("fr", "Il a {} ans.", "quatre-vingts", "quatre-vingt-dix"),
    ],
)
def test_a_contrast_is_left_out_or_typed_and_never_counted(tmp_path, language, frame, one, other):
    pairs = [(frame.format(one), frame.format(other))]
    assert acquired(pairs, language, counts="counts.tsv").empty
    assert set(acquired(pairs, language, contrasts=True)["type"]) == {"contrast"}
    counts = pd.read_csv(tmp_path / "counts.tsv", sep="\t")
    assert len(counts) > 1
    assert counts["phrase"].equals(counts["wording"].rename("phrase"))


@pytest.mark.parametrize("language", ["en", "fr"])
def test_most_contrasts_are_refused_and_most_synonyms_accepted_with_no_resources(language):
    rows = pd.read_csv(ROOT / f"data/paraphrases/contrasts-test-{language}.tsv", sep="\t", keep_default_na=False)
    shares = {}
    for column in ("contrast", "synonym"):
        own = rows[rows[column] != ""]
        frames = [re.sub(r"<(.*?)\|.*?>", r"\1", frame) for frame in own["frame"]]
        pairs = [
            (frame.format(a), frame.format(b)) for frame, a, b in zip(frames, own["word"], own[column], strict=True)
        ]
        shares[column] = acquired(pairs, language)["pair_id"].nunique() / len(pairs)
    assert shares["contrast"] <= 0.1
    assert shares["synonym"] >= 0.85


def test_a_thesaurus_adds_opposites_that_the_lists_lack(write):
    lines = ["00000001 00 a 01 florid 0 001 ! 00000002 a 0101 | a", "00000002 00 a 01 wan 0 001 ! 00000001 a 0101 | b"]
    pairs = [("His face was florid that day.", "His face was wan that day.")]
    assert len(acquired(pairs)) == 1
    assert acquired(pairs, resources={"wordnet": write("data.adj", *lines)}).empty


@given(st.sampled_from(["en", "fr"]), st.data())
def test_contrast_goes_both_ways_and_no_phrase_contrasts_with_itself(language, data):
    words = st.sampled_from([*sorted(load_lists(language).by_word), "not", "pas", "12", "un", "-"])
    one, other = (" ".join(data.draw(st.lists(words, min_size=1, max_size=3))) for _ in range(2))
    contrasts = Contrasts(Resources(language, {}))
    assert contrasts.rivals(one, other) == contrasts.rivals(other, one)
    assert not contrasts.rivals(one, one)


def test_a_paraphrase_beside_a_contrast_is_kept():
    found = acquired([("Then everyone was happy.", "Then everybody was unhappy.")])
    assert found["target_phrase"].tolist() == ["everybody"]


def test_a_dropped_negation_is_no_rewording(tmp_path):
    acquired([("The plan is not working well.", "The plan is working well.")], counts="counts.tsv")
    assert not pd.read_csv(tmp_path / "counts.tsv", sep="\t")["phrase"].str.contains("not").any()


CONSTRUCTIONS = {
    "en": [
        ("passive", "[The old farmer has sold the barn] again.", "[The barn has been sold by the old farmer] again."),
        ("passive", "[He saw her].", "[She was seen by him]."),
        ("dative", "Nora [gave the boy a book] today.", "Nora [gave a book to the boy] today."),
        ("particle", "She [picked up the book].", "She [picked the book up]."),
        ("nominalisation", "We left after [the train arrived].", "We left after [the arrival of the train]."),
        ("genitive", "[The king 's daughter] smiled.", "[The daughter of the king] smiled."),
        (None, "The dog chased the cat.", "The dog was chased by the cat."),
        (None, "He saw her.", "He was seen by her."),
        (None, "The board did not approve the plan.", "The plan was approved by the board."),
        (None, "The bank bought the firm.", "The firm was sold by the bank."),
        (None, "Nora gave a book to the boy.", "Nora gave a novel to the lad."),
    ],
    "fr": [
        ("passive", "[Le chat mange la souris].", "[La souris est mangée par le chat]."),
        ("dative", "Nora [donne un livre à Paul].", "Nora [donne à Paul un livre]."),
        ("nominalisation", "Il faut [protéger la côte].", "Il faut [la protection de la côte]."),
        ("genitive", "[Le discours du président] a surpris.", "[Le discours présidentiel] a surpris."),
        ("relative", "Le [roman que Nora a écrit] est long.", "Le [roman écrit par Nora] est long."),
        ("relative", "Le [livre qui appartient à Nora] est ici.", "Le [livre de Nora] est ici."),
        (None, "Le chat mange la souris.", "Le chat est mangé par la souris."),
    ],
}


@pytest.mark.parametrize("language", CONSTRUCTIONS)
@pytest.mark.parametrize("step", [1, -1])
def test_constructions_are_found_in_both_directions_and_only_if_the_roles_stay(language, step):
    cases = [(name, sides[::step]) for name, *sides in CONSTRUCTIONS[language]]
    found = acquired([[re.sub(r"[][]| (?='s)", "", side) for side in sides] for _, sides in cases], language)
    found = found[found["construction"] != ""]
    assert found[["pair_id", "construction", "source_phrase", "target_phrase"]].to_numpy().tolist() == [
        [str(k), name, *re.findall(r"\[(.*?)\]", "".join(sides))] for k, (name, sides) in enumerate(cases) if name
    ]
    assert set(found["type"]) == {"syntax"}
