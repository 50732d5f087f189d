"""For how many words is lexical variation known? python known_words.py NATURAL_STORIES.conllx SEQUOIA.conllu...

Content words are the nouns, names, verbs, adjectives and adverbs of each corpus's own tags, less English
*be*, *have* and *not*, which are always known.
"""

import sys
from pathlib import Path

import pandas as pd

import wordcost
from wordcost.files.disk import read_text
from wordcost.paraphrase.pairs.tokens import lemma

HERE = Path(__file__).parent
CONTENT = ("NN", "VB", "JJ", "RB", "NOUN", "PROPN", "VERB", "ADJ", "ADV")


def tagged(paths, language):
    rows = []
    sentences = (sentence for path in paths for sentence in read_text(Path(path)).strip().split("\n\n"))
    for number, sentence in enumerate(sentences):
        tokens = [line.split("\t") for line in sentence.split("\n") if line.split("\t")[0].isdigit()]
        rows += [(str(number), position, cells[1], cells[3]) for position, cells in enumerate(tokens, 1)]
    return pd.DataFrame(rows, columns=["text_id", "position", "word", "tag"]).assign(language=language, sentence=1)


def row(name, words, source, **keys):
    scored = wordcost.score(words, {"v": {"kind": "paraphrase", "in_context": False, **keys}}, lexical=False)
    auxiliary = scored["word"].map(lambda word: lemma(word.lower(), "en") in ("be", "have", "not", "'s"))
    content = scored[scored["tag"].str.startswith(CONTENT) & ~(auxiliary & (scored["language"] == "en"))]
    common = content[~content["tag"].str.startswith(("NNP", "PROPN"))]
    shares = " | ".join(f"{part['v_known'].mean():.1%}" for part in (content, common))
    return f"| {name} | {source} | {len(content):,} | {shares} |"


stories, sequoia = tagged(sys.argv[1:2], "en"), tagged(sys.argv[2:], "fr")
lines = [
    "# Coverage of the lexical variation covariates\n",
    "The share of content words that were seen five times, as they stand or by lemma.\n",
    "| text | counts from | content words | known | known, without names |\n| --- | --- | --- | --- | --- |",
    row("Natural Stories", stories, "bilingual corpora"),
    row("Natural Stories", stories, "those and 10,000 pairs", counts=HERE / "counts.tsv"),
    row("Sequoia", sequoia, "bilingual corpora"),
]
(HERE.parents[1] / "reports/lexical-variation/coverage.md").write_text("\n".join(lines) + "\n", "utf-8")
