"""Linger's files, alone, in a folder and in an archive."""

import gzip
import zipfile

import pytest
from recorded import expected, experiment, found, linger

from wordcost import InputError, StudyError, WordcostWarning, load_corpus, read_raw

PEOPLE = experiment(n_participants=11)


def test_a_folder_is_read_with_2_before_10_and_without_its_other_files(saved, tmp_path):
    for person, trials in enumerate(PEOPLE, 1):
        saved(linger([trials], person).replace("\n", "\r\n"), f"{person}.dat")
    (tmp_path / "3.dat.gz").write_bytes(gzip.compress((tmp_path / "3.dat").read_bytes()))
    saved("notes", "README.txt")
    saved("\0\5", "._1.dat")
    saved(linger(PEOPLE[:1], 99), "pilot/99.dat")
    assert found(read_raw(tmp_path)) == expected(PEOPLE)


def test_an_archive_is_read(tmp_path):
    with zipfile.ZipFile(tmp_path / "data.zip", "w") as archive:
        for person, trials in enumerate(PEOPLE, 1):
            archive.writestr(f"data/{person}.dat", linger([trials], person))
    assert found(read_raw(tmp_path / "data.zip", format="linger")) == expected(PEOPLE)


def test_a_display_of_several_words_has_its_spaces_and_its_region(saved):
    people = experiment(verb="went away,")
    words = load_corpus("linger", path=saved(linger(people)), language="en").words.query("text_id == 'exp-1-a'")
    assert words[["word", "n_words", "segment"]].to_numpy().tolist()[1:4] == [
        ["ferry", 1, "-"],
        ["went away,", 2, "verb"],
        ["we", 1, "after"],
    ]


def test_experiments_that_number_their_items_alike_are_kept_apart(saved):
    path = saved("1 rc 1 a 0 Dogs - 300\n1 rc 1 a ? Y 0 900\n1 pp 1 a 0 Cats - 400\n1 pp 1 a ? Y 1 900\n")
    with pytest.warns(WordcostWarning, match=r"several experiments \(rc, pp\)"):
        assert load_corpus("linger", path=path, language="en").trials["item"].tolist() == ["rc-1", "pp-1"]
    corpus = load_corpus("linger", path=path, language="en", experiment="pp")
    assert corpus.readings["reading_time"].tolist() == [400]
    assert corpus.dropped == (("filler, practice or another experiment", 1),)
    assert corpus.participants["participant_accuracy"].tolist() == [0.5]
    with pytest.raises(StudyError, match=r"no experiment 'PP'\. Did you mean 'pp'"):
        load_corpus("linger", path=path, language="en", experiment="PP")


def test_a_file_that_is_cut_off_is_read_up_to_there(saved):
    with pytest.warns(WordcostWarning, match=r"ragged or cut-off row \(1\)"):
        readings = read_raw(saved(linger(PEOPLE) + "11 exp 7 a 0 Th"))
    assert found(readings) == expected(PEOPLE)


def test_two_people_with_one_number_are_two_participants(saved):
    paths = [saved(linger([trials]), name) for trials, name in zip(PEOPLE, ("a.dat", "b.dat"), strict=False)]
    with pytest.warns(WordcostWarning, match="have the number of an earlier participant"):
        assert read_raw(paths)["participant"].unique().tolist() == ["1", "1~2"]


def test_a_copy_of_a_file_is_left_out_and_one_under_another_number_gets_a_warning(saved):
    first = saved(linger(PEOPLE[:1]), "1.dat")
    with pytest.warns(WordcostWarning, match="second copy of a participant's results"):
        assert found(read_raw([first, saved(linger(PEOPLE[:1]), "1 copy.dat")])) == expected(PEOPLE[:1])
    with pytest.warns(WordcostWarning, match="exactly the words and times of another"):
        assert read_raw([first, saved(linger(PEOPLE[:1], 2), "2.dat")])["participant"].nunique() == 2


def test_an_empty_file_is_named_and_costs_no_other(saved, tmp_path):
    saved(linger(PEOPLE), "1.dat")
    saved("", "2.dat")
    with pytest.warns(WordcostWarning, match=r"hold no reading times. Among them: 2\.dat"):
        assert found(read_raw(tmp_path)) == expected(PEOPLE)


def test_another_encoding_is_asked_for_and_not_guessed(saved):
    path = saved(linger(PEOPLE), "1.dat", "cp1252")
    with pytest.raises(InputError, match=r"1\.dat, line [0-9]+: The file is not UTF-8"):
        read_raw(path)
    assert found(read_raw(path, encoding="cp1252")) == expected(PEOPLE)
