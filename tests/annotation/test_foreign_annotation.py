"""The habits of the Penn Treebank, OntoNotes and older GUM releases."""

from pathlib import Path

import pytest

from wordcost import InputError
from wordcost.annotation.cleaning import clean_tree, displayed_words
from wordcost.annotation.conll import read_conll
from wordcost.annotation.treebank import read_treebank
from wordcost.syntax.tokens import Tokeniser


def test_a_folder_of_ontonotes_trees_is_read_as_text(tmp_path):
    trees = "*x* Copyright (C) *x*\n(TOP (S (CC and\\/or) (NN M\\*A) (-LRB- -lsb-) (CD 3\\/4) (-RRB- -RSB-) (. /?)))"
    (tmp_path / "a.parse").write_text(trees, "utf-8")
    [sentence] = read_treebank(tmp_path)
    assert displayed_words(clean_tree(sentence, "en")) == ["and/or", "M*A", "[3/4]?"]


def test_a_grammars_own_spelling_is_found():
    assert Tokeniser({"and/or", "and", "or", "/", ","}, "en", False).split("and/or,") == ["and/or", ","]
    tokeniser = Tokeniser({"l’", "eau", "."}, "fr", True)
    assert list(map(tokeniser.terminal, tokeniser.split("l'eau."))) == ["l’", "eau", "."]


def test_conll_2012_escapes_are_undone():
    rows = [
        f"d 0 {i} {form} X -" for i, form in enumerate(["So", "-LSB-", "it", "-RSB-", "-LCB-", "1\\/2", "-RCB-", "/."])
    ]
    [document] = read_conll("\n".join(rows), Path("d.conll"))
    assert document.text == "So [it] {1/2}."


def chains(header, *cells):
    rows = [f"{i}\tw\t_\t_\t_\t_\t_\t_\t_\tEntity={cell}" for i, cell in enumerate(cells, 1)]
    documents = read_conll("\n".join([header, *rows, "", "# newdoc id = next", *rows]), Path("d.conllu"))
    return [[mention.chain for mention in document.sentences[0].mentions] for document in documents]


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("# global.Entity = entity-GRP-identity", ["(place-7-Rome", "place-7-Rome)", "(place-8)"]),
        ("# global.Entity = etype-infstat-eid", ["(place-new-7", "7)", "(place-new-8)"]),
        ("# global.Entity = GRP-etype", ["(7-place", "7)", "(8-place)"]),
        ("# no header", ["(place-7", "place-7)", "(place-8)"]),
    ],
)
def test_the_header_says_which_field_is_the_chain(header, cells):
    assert chains(header, *cells) == [["7", "8"]] * 2


@pytest.mark.parametrize(("fields", "message"), [("etype-head", "line 1: None of"), ("etype-eid", "line 2: .*field 2")])
def test_a_mention_with_no_chain_is_refused(fields, message):
    with pytest.raises(InputError, match=message):
        chains(f"# global.Entity = {fields}", "(place)")
