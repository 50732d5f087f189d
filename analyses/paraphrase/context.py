"""Can an alternative replace its word? The weights of the judge, and the share that can.

    python analyses/paraphrase/context.py sample dev FRENCH.conllu    # then label the sheets that it writes
    python analyses/paraphrase/context.py fit
    python analyses/paraphrase/context.py sample likely FRENCH.conllu fr    # label these too, and fit again
    python analyses/paraphrase/context.py sample test FRENCH.conllu   # and label these, in their shuffled order
    python analyses/paraphrase/context.py measure

The judge learns from translations of news. It is tested on Natural Stories, UCL and a French
treebank: the dev and test splits of UD Sequoia and UD GSD, in that order in one file.
"""

import json
import re
import sys
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
from corpora import DATA, all_resources, encoder, files, save
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import wordcost
from wordcost.files.disk import read_text
from wordcost.paraphrase.variation.counts import Counts, Variation
from wordcost.paraphrase.variation.covariates import Covariates
from wordcost.paraphrase.variation.fit import WEIGHTS, Judge
from wordcost.paraphrase.variation.fit_features import from_both_sides
from wordcost.paraphrase.variation.text import Text

LANGUAGES = ("en", "fr")
N_DEV, N_TEST = 1400, 200
N_ENCODED = {"en": 3500, "fr": 16000}
SETTINGS = {"out of context": {"in_context": False}, "in context": {}, "with the encoder": {"neural": True}}
SOURCES = ["counts", "counts+lexicon", "counts+encoder", "counts+lexicon+encoder", "encoder"]
KEY = ["text_id", "position", "alternative"]


def dev_words(language):
    paths = [files("ntrex")["newstest2019-ref.fra.txt"]]
    if language == "en":
        paths = [files("wmt22")[f"generaltest2022.{name}.en"] for name in ("de-en.ref.A", "cs-en.ref.B")]
    lines = [line for path in paths for line in read_text(path).splitlines()]
    texts = {str(number): line for number, line in enumerate(lines, 1) if 6 <= len(line.split()) <= 35}
    return wordcost.split_words(texts, language=language, sentence_per_line=True)


def test_words(language, treebank):
    """The sentences in a random order, so that the encoder need read only the first."""
    if language == "fr":
        lines = re.findall("^# text = (.*)", read_text(Path(treebank)), re.MULTILINE)
    else:
        corpora = (wordcost.load_corpus(name).words for name in ("natural-stories", "ucl-eyetracking"))
        lines = [
            *chain(*(words.groupby(["text_id", "sentence"], sort=False)["word"].agg(" ".join) for words in corpora))
        ]
    drawn = np.random.default_rng(LANGUAGES.index(language)).permutation(len(lines))
    return wordcost.split_words({str(k + 1): lines[k] for k in drawn}, language=language, sentence_per_line=True)


def dev_candidates(language):
    """Every alternative that can take its slot, with its place; and the counts."""
    words, variation = dev_words(language), Variation(Counts(), all_resources(language))
    texts = [Text.of(own.tolist(), [1] * len(own), language) for _, own in words.groupby("text_id", sort=False)["word"]]
    judge, covariates = Judge(variation, None, 0), Covariates(texts, variation, None, 5)
    rows = dict(zip(covariates.heads, words.itertuples(), strict=True))
    listed = [
        (row.text_id, row.position, one.text.respelt(row.word, place[1][0], " ".join(one.change.tokens)), one)
        for (place, _), one in judge.candidates(texts, covariates.out_of_context(covariates.heads)).items()
        for row in [rows[place]]
    ]
    return words, pd.DataFrame(listed, columns=[*KEY, "candidate"]).drop_duplicates(KEY), variation


def write_sheet(name, words, drawn):
    """The places go into the repository. The sheet has the text, and does not say where a row came from."""
    drawn = drawn.merge(words[["text_id", "position", "word"]]).sample(frac=1, random_state=0)
    sentences = words.groupby("text_id")["word"].agg(list)
    with Path(f"{name}.txt").open("w", encoding="utf-8") as sheet:
        for number, row in enumerate(drawn.itertuples(), 1):
            own, k = sentences[row.text_id], row.position - 1
            print(
                number, *own[max(k - 12, 0) : k], f"[{row.word} → {row.alternative}]", *own[k + 1 : k + 9], file=sheet
            )
    drawn.assign(replaces="").to_csv(DATA / f"{name}.tsv", sep="\t", index=False)


def sample(part, treebank, *languages):
    for language in languages or LANGUAGES:
        if part == "dev":
            words, found, _ = dev_candidates(language)
            # No couple of words is drawn more than twice, or the commonest would fill the sample.
            found = found.sample(frac=1, random_state=0)
            drawn = found[found.groupby(found["candidate"].map(lambda one: one.phrases())).cumcount() < 2][KEY][:N_DEV]
        elif part == "likely":
            # These are appended to the dev rows, which hold few of the likely alternatives that decide precision.
            words, known = dev_words(language), labelled("dev", language)[KEY]
            found = wordcost.word_alternatives(words, min_fit=0.3).sample(frac=1, random_state=0)
            found = found[~pd.MultiIndex.from_frame(found[KEY]).isin(pd.MultiIndex.from_frame(known))]
            drawn = found[found.groupby(["word", "alternative"]).cumcount() < 3][KEY][:1000]
        else:
            words = test_words(language, treebank)
            read = {
                name: words[: N_ENCODED[language]] if "neural" in keys else words for name, keys in SETTINGS.items()
            }
            found = {name: wordcost.word_alternatives(read[name], **keys) for name, keys in SETTINGS.items()}
            drawn = pd.concat(
                own[KEY]
                .sample(min(N_TEST, len(own)), random_state=0)
                .assign(setting=name, per_word=round(len(own) / len(read[name]), 4))
                for name, own in found.items()
            )
        write_sheet(f"alternatives-{part}-{language}", words, drawn)


def labelled(part, language):
    path = DATA / f"alternatives-{part}-{language}.tsv"
    return pd.read_csv(path, sep="\t", keep_default_na=False, dtype={"text_id": str})


def fitted(values, labels, groups):
    """The weights, and each row's chance from a fit without the rows of its word."""
    model = make_pipeline(StandardScaler(), LogisticRegression(C=0.2, max_iter=1000)).fit(values, labels)
    slopes = model[1].coef_[0] / model[0].scale_
    weights = dict(zip(values, slopes, strict=True)) | {"intercept": model[1].intercept_[0] - slopes @ model[0].mean_}
    held_out = cross_val_predict(model, values, labels, groups=groups, cv=GroupKFold(10), method="predict_proba")
    return {name: round(float(value), 4) for name, value in weights.items()}, held_out[:, 1]


def fit(*languages):
    """The encoder learns from the alternatives that have some chance without it."""
    weights = json.loads(WEIGHTS.read_text("utf-8"))
    for language in languages or LANGUAGES:
        _, found, variation = dev_candidates(language)
        rows, weights[language] = labelled("dev", language).merge(found), {}
        groups = rows["candidate"].map(lambda one: one.phrases()[0])
        evidence = {
            name: pd.DataFrame(own, dtype=float)
            for name, own in Judge(variation, None, 0).evidence(rows["candidate"].tolist()).items()
        }
        for sources in SOURCES:
            values = pd.concat([evidence[name] for name in sources.split("+")], axis=1, join="inner")
            values = values.filter(regex="^(?!right_)") if sources == "encoder" else values
            labels = rows["replaces"][values.index]
            weights[language][sources], held_out = fitted(values, labels, groups[values.index])
            for least in (0.5, 0.6, 0.7, 0.75, 0.8):
                kept = labels[held_out >= least]
                print(language, sources, least, f"P {kept.mean():.2f} R {kept.sum() / rows['replaces'].sum():.2f}")
            if sources == "counts+lexicon":
                asked = rows["candidate"][held_out >= 0.1]
                read = from_both_sides(asked.tolist(), encoder(language), variation.resources.bilingual)
                evidence["encoder"] = pd.DataFrame(read, index=asked.index, dtype=float)
    WEIGHTS.write_text(json.dumps(weights, indent=1) + "\n", "utf-8")


def measure():
    for language in LANGUAGES:
        for setting, rows in labelled("test", language).groupby("setting"):
            shown = (rows["word"] + " → " + rows["alternative"]).str.replace(r"[,.;:!?\"]", "", regex=True)
            examples = {
                name: shown[rows["replaces"] == label].head(6).tolist() for name, label in (("can", 1), ("cannot", 0))
            }
            counts = {"n": len(rows), "n_replace": int(rows["replaces"].sum()), "per_word": rows["per_word"].iloc[0]}
            yield f"{language}, {setting}", counts | examples


if __name__ == "__main__":
    {"sample": sample, "fit": fit, "measure": lambda: save("alternatives", measure())}[sys.argv[1]](*sys.argv[2:])
