"""Other tools' n-gram models and vectors, as they are published."""

import gzip
import io
import math
import tracemalloc
import zipfile

import pandas as pd
import pytest
from helpers import MATERIAL, quiet

import wordcost
from wordcost.core.languages import language_of
from wordcost.corpora.words import sentences_of
from wordcost.language.arpa import check_arpa, read_arpa, write_arpa
from wordcost.language.kneser_ney import estimate_ngram
from wordcost.language.vectors import check_vectors, read_vectors
from wordcost.language.vocabulary import Vocabulary


def arpa(*tokens, header=""):
    rows = "".join(f"-1\t{token}\n" for token in tokens)
    return f"{header}\\data\\\nngram 1={len(tokens)}\n\\1-grams:\n{rows}\\end\\\n"


@pytest.mark.parametrize(
    ("vocabulary", "language", "text", "tokens"),
    [
        ("<s> A BIRD [noise]", "en", "A bird.", "A BIRD"),
        ("a bird N -LRB- -RRB- [NOISE] <UNK>", "en", "A (Bird)", "a -LRB- bird -RRB-"),
        ("The the bird", "en", "The the Bird", "The the Bird"),
        ("ca n't 's bird ,", "en", "can’t, bird's owl's", "ca n't , bird 's owl 's"),
        ("can &apos;t &quot; go", "en", '"can\'t go"', "&quot; can &apos;t go &quot;"),
        ("l’ eau qu&apos; il dit -il", "fr", "l'eau qu’il dit\u2011il", "l’ eau qu&apos; il dit -il"),
        ("l’eau eau , «", "fr", "« l'eau, l'or", "« l’eau , l'or"),
        ("l eau", "fr", "l'eau", "l eau"),
        ("a.m. 1,000 a m 1 2 5 . , ( )", "en", "(1,000) a.m., 2.5", "( 1,000 ) a.m. , 2.5"),
        ("2 5 .", "en", "2.5", "2 . 5"),
        ("well known @-@", "en", "well-known", "well @-@ known"),
        ("well known - far-off", "en", "well-known", "well-known"),
        ("`` '' go", "en", "“go”", "`` go ''"),
        ("किताब ।", "hi", "किताब।", "किताब ।"),
    ],
)
def test_a_models_habits_are_read_off_its_vocabulary(vocabulary, language, text, tokens):
    habits, words = Vocabulary(vocabulary.split()), wordcost.split_words(text, language=language)["word"]
    assert [token for word in words for token in habits.tokens(word, language_of(language))] == tokens.split()


def test_a_word_keeps_its_vowel_signs_unless_the_stored_model_cut_them_off(tmp_path):
    write_arpa(estimate_ngram([["की", "किताब।"]], "hi", 2), tmp_path / "new.arpa")
    assert read_arpa(tmp_path / "new.arpa").tokens("की", "hi") == ["की"]
    header = "# wordcost language: hi\n# wordcost tokenisation: lower-case-punctuation-apart\n"
    (tmp_path / "old.arpa").write_text(arpa("क", "ी", header=header), "utf-8")
    assert read_arpa(tmp_path / "old.arpa").tokens("की", "hi") == ["क", "ी"]


@pytest.mark.parametrize(("saved", "given"), [("latin-1", "latin-1"), ("utf-16", None), ("utf-8-sig", "latin-1")])
def test_a_model_is_read_in_its_encoding(tmp_path, saved, given):
    (tmp_path / "m.arpa").write_text(arpa("été"), saved, newline="\r\n")
    (tmp_path / "v.vec").write_text("été 1 2\n", saved, newline="\r")
    assert list(read_arpa(tmp_path / "m.arpa", encoding=given).vocabulary) == ["été"]
    assert list(read_vectors(tmp_path / "v.vec", {"été"}, encoding=given).words) == ["été"]


def test_our_own_models_are_utf8_whatever_the_text_is_in(tmp_path):
    write_arpa(estimate_ngram([["été"]], "fr", 2), tmp_path / "m.arpa")
    assert "été" in read_arpa(tmp_path / "m.arpa", encoding="cp1252").vocabulary


def test_a_model_in_another_encoding_is_named(tmp_path):
    (tmp_path / "m.arpa").write_text(arpa("été"), "latin-1")
    with pytest.raises(wordcost.InputError, match="line 4: The file is not UTF-8"):
        read_arpa(tmp_path / "m.arpa")


@quiet
def test_only_the_contexts_of_the_text_are_kept(tmp_path):
    training, text = (sentences_of(wordcost.read_words(MATERIAL / f"{name}-en.txt")) for name in ("training", "texts"))
    write_arpa(estimate_ngram(training, "en", 4), tmp_path / "m.arpa")
    whole, part = read_arpa(tmp_path / "m.arpa"), read_arpa(tmp_path / "m.arpa", sentences=text, language="en")
    assert len(part.probabilities) < len(whole.probabilities) * 0.7
    assert part.surprisal(text, "en") == whole.surprisal(text, "en")
    assert all((part.distribution(one) == whole.distribution(one)).all() for one in part.contexts(text[:3], "en"))


def test_fasttext_files_are_read_as_published(tmp_path):
    data = b"4 2\n, 1 1 \n" + b"caf\xc3 9 9 \n" + "a\xa0b 8 8 \nl’eau 3 4 \n".encode()
    (tmp_path / "v.vec.gz").write_bytes(gzip.compress(data))
    with zipfile.ZipFile(tmp_path / "v.vec.zip", "w") as archive:
        archive.writestr("v.vec", data)
    for name in ("v.vec.gz", "v.vec.zip"):
        with pytest.warns(wordcost.WordcostWarning, match="1 words .* left out, the first on line 3"):
            assert read_vectors(tmp_path / name, {"l'eau", "a", "caf"}).matrix.tolist() == [[3, 4]]


def test_memory_does_not_grow_with_a_file_of_vectors(tmp_path):
    (tmp_path / "v.vec").write_text("".join(f"w{i}{' 0.1234' * 300}\n" for i in range(15_000)), "utf-8")
    tracemalloc.start()
    try:
        assert len(read_vectors(tmp_path / "v.vec", {"w14999"}).words) == 1
        assert tracemalloc.get_traced_memory()[1] < (tmp_path / "v.vec").stat().st_size / 3
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("check", [check_arpa, check_vectors])
@pytest.mark.parametrize("data", [b"2 3\nthe \0\0\x80?", b"x" * 2**23, gzip.compress(b"a 1 2" * 99)[:20]], ids=len)
def test_what_is_not_text_is_refused_from_its_start(tmp_path, check, data):
    (tmp_path / "m").write_bytes(data)
    with pytest.raises(wordcost.InputError, match=r"binary|damaged"):
        check(tmp_path / "m")


@quiet
@pytest.mark.parametrize("saved", ["cp1252", "utf-8"])
def test_the_encoding_of_a_text_reaches_models_that_are_not_utf8(tmp_path, cli, saved):
    (tmp_path / "t.txt").write_text("Maïs grillé", "cp1252")
    (tmp_path / "m.arpa").write_text(arpa("maïs", "grillé"), saved)
    (tmp_path / "v.vec").write_text("maïs 1 0\ngrillé 0 1\n", saved)
    models = ["--ngram", tmp_path / "m.arpa", "--vectors", tmp_path / "v.vec"]
    outcome = cli("score", tmp_path / "t.txt", *models, "--encoding", "cp1252", "--language", "fr")
    scored = pd.read_csv(io.StringIO(outcome.out), sep="\t")
    assert scored["ngram_surprisal"].tolist() == pytest.approx([math.log2(10)] * 2, abs=1e-3)
    assert scored["semantic_previous"].tolist() == [0, 1]
