"""The readers of annotated documents, and their alignment with displayed words."""

import gzip
import unicodedata

import pytest
from annotated import DEMO, RECORDING, because, conllu, write
from hypothesis import given
from hypothesis import strategies as st

import wordcost
from wordcost.anaphora.mentions.lexicon import load_lexicon
from wordcost.anaphora.resolvers.reading import Reader
from wordcost.annotation.conll import read_conll
from wordcost.annotation.dependencies import universal
from wordcost.annotation.documents import MAX_SENTENCE, Token
from wordcost.annotation.formats import read_documents
from wordcost.annotation.placing import place
from wordcost.corpora.words import texts_of
from wordcost.predictors.knowledge.parsed import read_corpora


def mentions(document):
    return [
        (document.text[sentence.tokens[start].start : sentence.tokens[end - 1].end], chain)
        for sentence in document.sentences
        for start, end, chain, _ in sentence.mentions
    ]


def read(folder, text, name="document.conllu"):
    return read_documents([write(folder, text, name)])


def test_entities_nest_and_lose_the_fields_that_give_the_answer_away(tmp_path):
    text = conllu("Her/PRON/2/nmod:poss/(e2-animal-new(e1-person-giv:act-cf1) cat/NOUN/3/nsubj/e2) slept/VERB/0/root")
    assert mentions(*read(tmp_path, text)) == [("Her", "e1"), ("Her cat", "e2")]


def test_contractions_empty_nodes_and_discontinuous_mentions(tmp_path):
    rows = [
        "1 Prix prix NOUN _ _ 0 root _ Entity=(e1[1/2]-thing",
        "2-3 du _ _ _ _ _ _ _ _",
        "2 de de ADP _ _ 4 case _ _",
        "3 le le DET _ _ 4 det _ Entity=(e2",
        "4 pain pain NOUN _ _ 1 nmod _ Entity=e2)e1[1/2])|SpaceAfter=No",
        "4.1 il il PRON _ _ _ _ _ Entity=(e2)",
        "5 , , PUNCT _ _ 1 punct _ _",
        "6 bas bas ADJ _ _ 1 amod _ Entity=(e1[2/2]-thing)",
    ]
    (document,) = read(tmp_path, "\n".join(row.replace(" ", "\t") for row in rows))
    assert document.text == "Prix du pain, bas"
    assert mentions(document) == [("Prix du pain", "e1"), ("du pain", "e2")]


@pytest.mark.parametrize(("gap", "none"), [("\t", ""), ("\t", "_"), ("   ", "-")])
def test_conll_2012_with_an_empty_last_column(tmp_path, gap, none):
    words = [("The", "(0"), ("owl", "0)"), ("saw", none), ("its", "(1|(0)"), ("nest", "1)"), (".", none)]
    rows = [gap.join(["7", "0", str(i), word, *"_" * 8, cell]) for i, (word, cell) in enumerate(words)]
    (document,) = read(tmp_path, "\n".join(["#begin document (7); part 002", *rows, "", "#end document"]))
    assert (document.name, document.text, document.is_unparsed) == ("7:2", "The owl saw its nest.", True)
    assert mentions(document) == [("The owl", "0"), ("its", "0"), ("its nest", "1")]


def test_conll_2012_brackets_after_a_parse(tmp_path):
    rows = ["1 dit dire VERB _ _ 0 root _ _ _ 0 * * _", "2 -elle il PRON _ _ 1 nsubj _ _ _ 0 (PER) (PER) (4)"]
    (document,) = read(tmp_path, "#begin document (x); part 000\n" + "\n".join(rows).replace(" ", "\t"))
    assert (document.text, mentions(document)) == ("dit-elle", [("-elle", "4")])


def test_a_numeral_is_not_taken_for_a_column_of_conll_2012(tmp_path):
    (document,) = read(tmp_path, "1\t12\t12\t_\tCD\t_\t0\troot\t_\t_\n")
    assert document.text == "12"


@given(st.lists(st.tuples(st.integers(0, 7), st.integers(1, 8)), max_size=8))
def test_any_spans_survive_being_written_as_brackets(spans):
    spans = [(start, min(start + length, 8)) for start, length in spans]
    cells = [
        "".join(f"{k})" for k, (start, end) in enumerate(spans) if start < i == end - 1)
        + "".join(f"({k}" + ")" * (end == i + 1) for k, (start, end) in enumerate(spans) if start == i)
        for i in range(8)
    ]
    (document,) = read_conll(conllu(" ".join(f"w/X/0/root/{cell}" for cell in cells)), DEMO["en"])
    found = {mention.chain: mention[:2] for mention in document.sentences[0].mentions}
    assert found == {str(k): span for k, span in enumerate(spans)}


def test_ancor_with_its_irregularities(tmp_path):
    (document,) = read(tmp_path, RECORDING, "demo.xml")
    found = mentions(document)
    assert [text for text, _ in found] == ["le vélo de ma sœur", "ma sœur", "il", "elle", "l'", "la selle"]
    chains = [chain for _, chain in found]
    assert [chains.index(chain) for chain in chains] == [0, 1, 0, 1, 0, 5]
    assert document.sentences[2].mentions[2].given == {
        "gender": "feminine",
        "number": "singular",
        "determiner": "indefinite",
        "prepositional": "no",
        "category": "noun",
    }


def test_democrat_in_tei(tmp_path):
    tei = '<TEI xmlns="http://www.tei-c.org/ns/1.0">{}</TEI>'
    words = [f'<w xml:id="w{i}"><form>{form}</form></w>' for i, form in enumerate(["Le", "loup", "vint", "Il", "but"])]
    text = write(tmp_path, tei.format(f"<s>{''.join(words[:3])}</s><s>{''.join(words[3:])}</s>"), "conte.xml")
    spans = '<span xml:id="b" from="text:w3" to="text:w3"/><span xml:id="a" from="text:w0" to="text:w1"/>'
    chains = f'<annotationGrp subtype="MENTION">{spans}</annotationGrp><link xml:id="c" target="#b #a"/>'
    write(tmp_path, tei.format(chains), "conte-urs.xml")
    for path in (text, tmp_path):
        assert mentions(*read_documents([path])) == [("Le loup", "c"), ("Il", "c")]


@pytest.mark.parametrize("text", [DEMO["fr"].read_text("utf-8"), RECORDING], ids=["conllu", "ancor"])
@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", " \r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: gzip.compress(unicodedata.normalize("NFD", text).encode()),
    ],
)
def test_files_as_people_save_them(tmp_path, text, save):
    clean = read(tmp_path, text, "file.txt")
    (tmp_path / "file.txt").write_bytes(save(text))
    assert read_documents([tmp_path / "file.txt"]) == clean


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (conllu("A/DET/2/det/(3 cat/NOUN/0/root"), "line 2: The mention of entity 3 that opens here is never closed"),
        (conllu("A/DET/2/det cat/NOUN/0/root/3)"), "line 3: The mention of entity 3 that closes here was never"),
        (conllu("A/DET/2/det/3 cat/NOUN/0/root"), "line 2: '3' is not coreference"),
        (conllu("A/DET/2/det cat/NOUN/1/nsubj"), "line 3: This token's head is outside its sentence, or leads back"),
        (conllu("A/DET/7/det"), "line 2: This token's head is outside"),
        (conllu("A/DET/x/det"), "line 2: The head 'x'"),
        (conllu("A/DET/0/root", "B/DET/0/root").replace("\n\n", "\n"), "line 3: Token 1 stands where token 2 should"),
        ("Some prose.", "line 1: This line is not a token"),
        ("", "no annotated documents"),
        (RECORDING[:300], "not well formed"),
        ("<html/>", "no known kind"),
    ],
)
def test_bad_files_get_one_clear_error(tmp_path, cli, text, message):
    outcome = cli("anaphora", "evaluate", write(tmp_path, text))
    assert outcome.status == 2
    assert message in outcome.err


def test_a_sentence_without_end_is_read_in_pieces(tmp_path):
    (document,) = read(tmp_path, conllu(" ".join(["go/VERB/0/root", *["it/PRON/1/obj/(1)"] * (MAX_SENTENCE + 5)])))
    assert [len(sentence.tokens) for sentence in document.sentences] == [MAX_SENTENCE, 6]
    assert len(mentions(document)) == MAX_SENTENCE + 5


def test_prepositions_and_copulas_depend_on_content_words():
    rows = [("Ann", "PROPN", 1, "nsubj"), ("is", "AUX", -1, "ROOT"), ("queen", "NOUN", 1, "attr")]
    rows += [("of", "ADP", 2, "prep"), ("bees", "NOUN", 3, "pobj")]
    tokens = [Token(form, 0, 0, "be" if form == "is" else form, tag, "", *arc) for form, tag, *arc in rows]
    expected = [(2, "nsubj"), (2, "cop"), (-1, "root"), (4, "case"), (2, "nmod")]
    assert [(token.head, token.relation) for token in universal(tokens)] == expected


def test_texts_are_found_whatever_their_order_spacing_and_punctuation(tmp_path):
    documents = read(tmp_path, because("feared", "fear") + conllu("It/PRON/2/nsubj/(1) fell/VERB/0/root", name="e"))
    placed = place({"b": "“It  fell!”", "a": "JOHN feared Peter, because he won"}, documents, "here")
    assert mentions(placed["b"]) == [("It", "1")]
    assert [text for text, _ in mentions(placed["a"])] == ["JOHN", "Peter", "he"]
    with pytest.raises(wordcost.InputError, match=r"text c\. They part at 'Petra because"):
        place({"c": "John feared Petra because he won."}, documents, "here")
    with pytest.raises(wordcost.InputError, match="several documents"):
        place({"c": "John feared Peter because he won. It fell."}, documents, "here")


@pytest.mark.shared
@pytest.mark.parametrize(
    ("name", "language", "n_documents", "n_tokens", "n_mentions", "n_pronouns"),
    [("gum-dev", "en", 30, 28_119, 7_897, 782), ("democrat-dev", "fr", 46, 28_279, 7_032, None)],
)
def test_the_published_counts(name, language, n_documents, n_tokens, n_mentions, n_pronouns):
    documents, lexicon = read_corpora([name], language), load_lexicon(language)
    sentences = [sentence for document in documents for sentence in document.sentences]
    counts = [sum(len(getattr(sentence, part)) for sentence in sentences) for part in ("tokens", "mentions")]
    assert [len(documents), *counts] == [n_documents, n_tokens, n_mentions]
    if n_pronouns:
        stops = [stop for document in documents for stop in Reader(lexicon, 0).stops(document)]
        assert sum(stop.is_target for stop in stops) == pytest.approx(n_pronouns, abs=5)


@pytest.mark.shared
def test_natural_stories_coreference_fits_the_displayed_words():
    texts = texts_of(wordcost.load_corpus("natural-stories").words)
    stories = read_corpora(["natural-stories-coreference"], "en")
    placed = place(dict(zip(texts["text_id"], texts["text"], strict=True)), stories, "the parses")
    assert sum(len(sentence.tokens) for story in placed.values() for sentence in story.sentences) == 11_729
    found = mentions(placed["1"])
    chain = next(chain for text, chain in found if text == "themselves")
    assert "owners" in next(text for text, other in found if other == chain)
