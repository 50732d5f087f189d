"""Are synonyms accepted, and contrasts refused, in the same frames? python analyses/paraphrase/contrasts.py [dev]

A frame may also reword something else, as <one|other>. The test rows played no part in writing the lists.
"""

import re
import sys

import pandas as pd
from corpora import DATA, all_resources, save

import wordcost
from wordcost.paraphrase.pairs.tokens import tokenise


def filled(frame, word, side):
    """The sentence, what comes before the word, and the word."""
    before, after = re.sub(r"<(.*?)\|(.*?)>", rf"\{side}", frame).split("{}")
    return before + word + after, before, word


def accepted(rows, column, language, catalogue):
    """Whether any paraphrase joins a part of one filler to a part of the other."""
    sides = [[filled(row.frame, row.word, 1), filled(row.frame, getattr(row, column), 2)] for row in rows.itertuples()]
    pairs = pd.DataFrame([(k, one[0], other[0]) for k, (one, other) in enumerate(sides)])
    pairs.columns = ["pair_id", "source", "target"]
    found = wordcost.acquire_paraphrases(pairs, language=language, catalogue=catalogue)
    hits = []
    for k, both in enumerate(sides):
        own = found[found["pair_id"] == str(k)]
        for side, (_, before, word) in zip(("source", "target"), both, strict=True):
            start, end = (len(tokenise(text, language)) for text in (before, before + word))
            own = own[(own[f"{side}_start"] < end) & (own[f"{side}_end"] > start)]
        hits.append(len(own) > 0)
    return pd.Series(hits, index=rows.index)


def shares(part):
    for language in ("en", "fr"):
        all_resources(language)
        rows = pd.read_csv(DATA / f"contrasts-{part}-{language}.tsv", sep="\t", keep_default_na=False)
        for name, catalogue in (("no resources", False), ("all resources", True)):
            result = {}
            for column in ("contrast", "synonym"):
                own = rows[rows[column] != ""]
                hits = accepted(own, column, language, catalogue)
                wrong = own[hits == (column == "contrast")]
                mistakes = (wrong["word"] + " / " + wrong[column]).tolist()
                result[column] = {"n": len(own), "n_accepted": int(hits.sum()), "mistakes": mistakes}
            yield f"{language}, {name}", result


if __name__ == "__main__":
    print(*shares("dev"), sep="\n") if sys.argv[1:] == ["dev"] else save("contrasts", shares("test"))
