"""Phrase extraction, scoring and each system, against brute force and worked examples."""

import itertools
from functools import cache

import numpy as np
import pytest
from helpers import ROOT, SHARED
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu.metrics import TER

from wordcost.paraphrase.pairs.chunks import by_chunk, by_word
from wordcost.paraphrase.pairs.folds import assign_folds
from wordcost.paraphrase.pairs.gold import read_gold
from wordcost.paraphrase.pairs.grid import Grid, atomic
from wordcost.paraphrase.pairs.phrases import Pair, links_of
from wordcost.paraphrase.pairs.scoring import MEASURES, PhrasePairs, agreement, references, score
from wordcost.paraphrase.pairs.side import Side
from wordcost.paraphrase.resources import hmm, phrase_table
from wordcost.paraphrase.resources.lexicon import Lexicon, compiled
from wordcost.paraphrase.resources.lexicon_files import Entries
from wordcost.paraphrase.resources.rows import row_numbers
from wordcost.paraphrase.systems.alignment import MonolingualAligner, symmetrised
from wordcost.paraphrase.systems.edits import Costs, cheapest_edits, tune_costs
from wordcost.paraphrase.systems.pivot import pivot_pairs
from wordcost.paraphrase.systems.similarity import similarities
from wordcost.paraphrase.systems.variants import variant_pairs
from wordcost.paraphrase.systems.words import Words
from wordcost.paraphrase.validation.classifiers import Growth, Trees

PUBLIC = SHARED / "data" / "paraphrase"
LINKS = st.sets(st.tuples(st.integers(0, 6), st.integers(0, 6)), max_size=9)
SENTENCES = st.lists(st.sampled_from(["cat", "cats", "dog", "ran", "the"]), min_size=1, max_size=6).map(" ".join)


def pair(source, target, sure=(), possible=()):
    return Pair("1", tuple(source.split()), tuple(target.split()), frozenset(sure), frozenset(possible))


def words_of(pairs, language="en", synonyms=()):
    """`synonyms` holds words, each time with those that they lead to."""
    entries = Entries()
    for heads, members in synonyms:
        entries.synonyms.add(heads[0], heads, members)
    return Words(pairs, language, Lexicon.unpack(compiled(entries, language)))


def edited(one, costs):
    """The cost, and the links."""
    words = words_of([one])
    spent, linked = cheapest_edits(words.grid, words.kinds, costs)
    return spent[0], links_of(words.grid.matrix(linked, 0))


def links_in(boxes):
    """Every word of each phrase linked to every word of its counterpart."""
    return frozenset((i, j) for a, b, c, d in boxes for i in range(a, b) for j in range(c, d))


def brute_force(links, longest):
    spans = [(a, b) for a in range(7) for b in range(a + 1, 8)]
    consistent = {
        (a, b, c, d)
        for (a, b), (c, d) in itertools.product(spans, spans)
        if all((a <= i < b) == (c <= j < d) for i, j in links)
        and {a, b - 1} <= {i for i, _ in links}
        and {c, d - 1} <= {j for _, j in links}
    }
    smallest = {x for x in consistent if not any(y != x and links_in([y]) <= links_in([x]) for y in consistent)}
    return [{x for x in found if max(x[1] - x[0], x[3] - x[2]) <= longest} for found in (consistent, smallest)]


@given(st.lists(LINKS, min_size=1, max_size=3))
def test_extraction_agrees_with_brute_force(links):
    grid = Grid.of([pair("w " * 7, "w " * 7)] * len(links))
    for longest in (4, 5):
        found = grid.consistent(grid.marked(links), longest)
        by_pair = zip(grid.by_pair(found), grid.by_pair(atomic(found)), strict=True)
        assert list(map(list, by_pair)) == [brute_force(own, longest) for own in links]


@pytest.mark.shared
def test_the_scorer_gives_the_published_check_values():
    edinburgh, mtref = (
        read_gold(PUBLIC / "edinburgh/gold.test.sure.json.gz"),
        read_gold(PUBLIC / "multimwa/mtref-test.tsv.gz"),
    )
    for gold, sizes in ((edinburgh, [820, 1145, 5500, 6814]), (mtref, [3594, 4399, 16907, 19736])):
        assert [
            sum(len(getattr(references(p)[k], measure)) for p in gold) for measure in MEASURES for k in (0, 1)
        ] == sizes
    assert read_gold(PUBLIC / "edinburgh/gold.test.sure+poss.json.gz") == edinburgh
    for name, expected in {
        ".align.giza.intersect": [50.8, 40.6, 45.1, 67.1, 62.9, 65.0],
        ".align.giza.grow-diag-final": [39.3, 41.2, 40.2, 60.0, 50.3, 54.7],
        "-meteor.macacc": [54.5, 27.3, 36.4, 74.8, 40.6, 52.6],
    }.items():
        found = [PhrasePairs.from_links(p, p.sure) for p in read_gold(PUBLIC / f"edinburgh/edinburgh{name}.json.gz")]
        assert [round(100 * v, 1) for one in score(edinburgh, found).values() for v in one.values()] == expected


def test_possible_pairs_are_not_wrong_and_composite_ones_do_not_count():
    gold = pair("a b c Same", "x y z same", [(0, 0), (1, 1), (3, 3)], [(2, 2)])
    sure, possible, composite, wrong, identical = (0, 1, 0, 1), (2, 3, 2, 3), (0, 2, 0, 2), (0, 1, 2, 3), (3, 4, 3, 4)
    found = PhrasePairs.from_spans(gold, [sure, possible, composite, wrong, identical])
    assert score([gold], [found])["atomic"] == pytest.approx({"precision": 2 / 3, "recall": 1 / 2, "f1": 4 / 7})


def test_agreement_is_the_mean_of_two_recalls():
    first, second = pair("a b", "x y", [(0, 0), (1, 1)]), pair("a b", "x y", [(0, 0)])
    assert agreement([first], [second]) == {"n_pairs": 1, "sure": 0.75, "possible": None}


def test_chunks_are_scored_whole_and_trained_on_by_word(tmp_path):
    (path := tmp_path / "gold.wa").write_text(
        '<sentence id="7" status="">\n<source>\n1 A : \n2 big : \n3 dog : \n4 ran : \n</source>\n'
        "<translation>\n1 A : \n2 large : \n3 dog : \n</translation>\n<alignment>\n"
        "1 2 3 <==> 1 2 3 // EQUI // 5 // \n4 <==> 0 // NOALI // NIL // \n</alignment>\n</sentence>\n",
        "utf-8",
    )
    (gold,) = read_gold(path)
    assert by_word(gold, "en").sure == {(0, 0), (1, 1), (2, 2)}
    assert score([gold], [by_chunk(gold, PhrasePairs.from_spans(gold, [(1, 2, 1, 2)]))])["atomic"]["f1"] == 1


@pytest.mark.parametrize("seed", range(3))
def test_posteriors_are_sums_over_every_alignment(seed):
    random, (m, n) = np.random.default_rng(seed), (4, 3)
    emissions, alone, move = random.random((m, n)), random.random(m), hmm._moves(n, random.random(15))
    expected, total = np.zeros((m, n)), 0
    for path in itertools.product([None, *range(n)], repeat=m):
        chance, row = 1, 0
        for j, i in enumerate(path):
            chance, row = (chance * alone[j], row) if i is None else (chance * move[row, i] * emissions[j, i], i + 1)
        total += chance
        expected += chance * (np.array(path)[:, None] == np.arange(n))
    (room := np.zeros((6, 25)))[0, : m * n] = emissions.ravel()
    hmm._forward_backward(alone, move, np.zeros((n + 1, n)), room)
    assert room[0, : m * n].reshape(m, n) == pytest.approx(expected / total)


def test_the_aligner_learns_a_rewording_that_position_does_not_give():
    things = ["cup", "map", "hat", "pen", "box", "oar", "jug", "rug"]
    pairs = [pair(f"buy {thing}{n}", f"{thing}{n} purchase") for thing in things for n in ("", "x" * 9)] * 4
    links = symmetrised(MonolingualAligner(pairs, "en").posteriors(0, 1), words_of(pairs[:1]))
    assert links_of(links.reshape(2, 2)) == [(0, 1), (1, 0)]


@given(SENTENCES, SENTENCES, st.tuples(*[st.floats(0.1, 2)] * 4))
def test_edits_without_shifts_are_the_cheapest_and_shifts_never_cost_more(source, target, costs):
    words = words_of([one := pair(source, target)])
    kinds = words.grid.matrix(words.kinds, 0)

    @cache
    def cheapest(i, j):
        if not i or not j:
            return j * costs[2] + i * costs[3]
        change = cheapest(i - 1, j - 1) + (0, *costs)[kinds[i - 1, j - 1]]
        return min(change, cheapest(i, j - 1) + costs[2], cheapest(i - 1, j) + costs[3])

    assert edited(one, Costs(*costs, 99))[0] == pytest.approx(cheapest(*kinds.shape))
    cost, links = edited(one, Costs(*costs, 0.3))
    assert cost <= cheapest(*kinds.shape) + 1e-9
    assert len({i for i, _ in links}) == len({j for _, j in links}) == len(links)


def test_a_block_is_shifted_for_one_cost():
    cost, links = edited(pair("last night we saw a film", "we watched a film last night"), Costs())
    assert (cost, [j for _, j in links]) == (2, [4, 5, 0, 1, 2, 3])


def test_tuning_beats_the_costs_of_ter_and_repeats():
    # One substitution and one match by stem are as cheap for TER as two substitutions.
    gold = [pair("cats ran", "old cat", [(0, 1)])]

    def f1(costs):
        return score(gold, [PhrasePairs.from_links(gold[0], edited(gold[0], costs)[1])])

    tuned = tune_costs(words_of(gold), restarts=5, seed=1)
    assert (f1(Costs())["atomic"]["f1"], f1(tuned)["atomic"]["f1"]) == (0, 1)
    assert tuned == tune_costs(words_of(gold), restarts=5, seed=1)


def test_similarities():
    found = similarities(words_of([pair("the cat sat on mats", "on mat the cat slept")]))
    found = {name: values.item() for name, values in found.items()}
    # METEOR: four of five words match, in two chunks. BLEU: 3/5 and 1/4, then halved for each order with no match.
    bleu = (3 / 5 * 1 / 4 * 1 / 6 * 1 / 8) ** 0.25
    assert found == pytest.approx({"cosine": 0.6, "bleu": bleu, "ter": 0.8, "meteor": 0.8 * (1 - 0.5 / 8)})


def test_ter_is_close_to_sacrebleus():
    gold = read_gold(ROOT / "data/paraphrases-fr.tsv")[60:]
    ours = similarities(words_of(gold, "fr"))["ter"]
    theirs = [TER().sentence_score(" ".join(p.source), [" ".join(p.target)]).score / 100 for p in gold]
    assert np.isclose(ours, theirs).mean() > 0.9


@pytest.mark.parametrize(
    ("language", "source", "target", "box"),
    [
        ("en", "the village school", "the school of the village", (1, 3, 1, 5)),
        ("en", "a large boat", "a big wooden boat", (1, 3, 1, 4)),
        ("en", "red wine", "red and white wine", (0, 2, 0, 4)),
        ("en", "to protect the coast", "for protection of the coast", (1, 4, 1, 5)),
        ("en", "they carried out tests", "they performed tests", (1, 3, 1, 2)),
        ("fr", "un grand bateau", "un navire grand", (1, 3, 1, 3)),
    ],
)
def test_variants_follow_the_rules(language, source, target, box):
    synonyms = [(both, both) for both in (["large", "big"], ["carry out", "perform"], ["bateau", "navire"])]
    words = words_of([pair(source, target)], language, synonyms)
    assert box in words.grid.by_pair(variant_pairs(words))[0]


def test_variants_need_both_directions_and_a_rule():
    pairs = [pair("a boat", "a ship"), pair("village school", "village he the school")]
    assert variant_pairs(words_of(pairs, synonyms=[(["boat"], ["ship"])])).tolist() == []


def test_pivot_probabilities_are_sums_over_translations():
    seen = [("car", "auto")] * 6 + [("car", "wagon")] * 2 + [("automobile", "auto")] * 3 + [("coach", "wagon")] * 4
    seen += [("tree", "arbre")] * 5
    table = phrase_table.build_table(*(Side.of([[word] for word in side]) for side in zip(*seen, strict=True)), "en")
    both = table.probabilities(
        *(row_numbers(table.rows, side) for side in (["car"] * 4, ["automobile", "coach", "tree", "unseen"]))
    )
    assert both == pytest.approx(np.array([[6 / 8 * 3 / 9, 2 / 8 * 4 / 6, 0, 0], [6 / 9, 2 / 6, 0, 0]]))
    words = words_of([pair("tree car", "coach automobile tree")])
    assert words.grid.by_pair(pivot_pairs(words, table)) == [{(1, 2, 1, 2)}]


def test_stored_trees_predict_as_scikit_learn_does():
    random = np.random.default_rng(0)
    values = (random.integers(-3, 99, (600, 4)) / 7).astype(np.float32)
    fitted = Growth(15, 14, 0.1, 600).fitted(values, values[:, 0] * values[:, 1] > random.normal(30, 9, 600), None, 0)
    stored = Trees.model_validate_json(Trees.rebuilt(list("abcd"), values, fitted).model_dump_json())
    found = stored.probabilities(dict(zip("abcd", values.T, strict=True)))
    assert found == pytest.approx(fitted.predict_proba(values)[:, 1], abs=1e-4)


@given(st.lists(st.tuples(st.integers(0, 20), st.integers(0, 20)), max_size=12))
def test_folds_keep_shared_sentences_together(ends):
    pairs = [pair(f"s{a}", f"s{b}") for a, b in [*ends, (30, 31), (32, 33), (34, 35)]]
    folds = assign_folds(pairs, 3, 0)
    where = {(side, fold) for one, fold in zip(pairs, folds, strict=True) for side in one.lower}
    assert len(where) == len({side for side, _ in where})
    assert set(folds) == {0, 1, 2}
