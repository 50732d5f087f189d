"""The pronoun resolvers' accuracy and speed.

    python benchmarks/anaphora.py [shipped] [neural] [raw] [challenges] [speed] [neural_speed]

`shipped` scores the files that ship on corpora that they were not trained on, and draws their reliability in
reports/pronouns. `raw` and `challenges` need spaCy, and all but `shipped` and `speed` the extra neural.
"""

import resource
import sys
import tempfile
import time
from pathlib import Path

from command import whole_command

import wordcost
from wordcost.anaphora.evaluation.challenges import read_snippets, score_snippets
from wordcost.anaphora.evaluation.scoring import outcomes, summarise
from wordcost.catalogue.coreference import corpus_files
from wordcost.files.archive import read_members
from wordcost.predictors.anaphora import AnaphoraPredictor
from wordcost.predictors.knowledge.parsed import read_corpora
from wordcost.report.pronouns import reliability_figure, save_figure
from wordcost.tools.resolvers import evaluate_anaphora

REPORT = Path(__file__).parents[1] / "reports" / "pronouns"
CORPORA = {"gum-dev": "en", "democrat-dev": "fr"}
MODES = {
    "gold chains": {"gold_chains": True},
    "gold chains, incremental": {"gold_chains": True, "incremental": True},
    "own chains": {},
    "own chains, incremental": {"incremental": True},
    "pairs": {"resolver": "pair"},
}


def show(corpus, label, **keys):
    return report(corpus, label, evaluate_anaphora(corpus, language=CORPORA.get(corpus, "en"), **keys))


def report(corpus, label, scores):
    names = ("accuracy", "noun_accuracy", "top_accuracy", "f1", "calibration_error", "brier", "in_window")
    names += ("conditional_calibration_error",)
    line = f"{corpus}, {label}: n {scores['n_pronouns']}, " + ", ".join(f"{name} {scores[name]:.3f}" for name in names)
    print(line + ", interval {:.3f} to {:.3f}".format(*scores["accuracy_interval"]), flush=True)
    if corpus == "democrat-dev":
        *others, story = sorted(scores["documents"], key=lambda one: one["n_pronouns"])
        n = sum(one["n_pronouns"] for one in others)
        for name in names[:2]:
            rest = sum(one[name] * one["n_pronouns"] for one in others) / n
            print(f"    {name}: the story ({story['n_pronouns']}) {story[name]:.3f}, the rest ({n}) {rest:.3f}")
    return scores


def shipped():
    for corpus, language in CORPORA.items():
        scores = {label: show(corpus, label, **keys) for label, keys in MODES.items()}
        save_figure(reliability_figure(scores["own chains"]), REPORT / f"reliability-{language}.png")
    show("natural-stories-coreference", "own chains, incremental", incremental=True)


def neural():
    for corpus in CORPORA:
        for label in ("gold chains, incremental", "own chains", "own chains, incremental"):
            show(corpus, f"{label}, neural", neural=True, **MODES[label])
    resolver = AnaphoraPredictor(neural=True).resolver("fr", cached=True)
    documents = read_corpora(["democrat-dev"], "fr")
    kept = [
        outcome
        for document in documents
        for one, outcome in zip(resolver.resolve(document), outcomes(resolver, document, "entity"), strict=True)
        if one.stop.pronoun.pronoun.case != "possessive"
    ]
    report("democrat-dev", "the same, without possessives and leur", summarise(kept))


def raw():
    for corpus in CORPORA:
        for is_neural in (False, True):
            scores = show(corpus, f"raw, incremental, neural {is_neural}", raw=True, incremental=True, neural=is_neural)
        print("    detection:", scores["detection"])


def challenges():
    """Only those of GAP's rows are read whose candidates both precede the pronoun."""
    (path,) = corpus_files("gap")
    snippets = [one for one in read_snippets(path) if max(end for _, end in one.candidates) <= one.pronoun[0]]
    print(score_snippets(AnaphoraPredictor(neural=True).resolver("en"), snippets))


def neural_speed():
    """Three parsed documents with many pronouns. Both times include loading the model."""
    documents = read_corpora(["gum-dev"], "en")
    texts = {one.name: one.text for one in documents if "fiction" in one.name or "bio_byron" in one.name}
    words, seconds = wordcost.split_words(texts), {}
    plain = {"kind": "anaphora", "annotation": "gum-dev"}
    gpt2 = {"kind": "language-model", "model": "openai-community/gpt2"}
    wordcost.score(wordcost.split_words("Importing takes time."), {"x": gpt2})
    for name, keys in {"plain": plain, "neural": plain | {"neural": True}, "GPT-2": gpt2}.items():
        started = time.process_time()
        wordcost.score(words, {"x": keys}, lexical=False)
        seconds[name] = time.process_time() - started
    print(f"{len(words):,} words: {seconds}; ratio {(seconds['neural'] - seconds['plain']) / seconds['GPT-2']:.2f}")


def speed():
    """GUM's training documents as one long document."""
    texts = [data.decode() for _, data in read_members(*corpus_files("gum-train"), (".conllu",))]
    sentences = [block for text in texts for block in text.replace("# newdoc", "#").split("\n\n") if block.strip()]
    sizes = [sum(line.split("\t")[0].isdecimal() for line in block.split("\n")) for block in sentences]
    for wanted in (50_000, 100_000):
        n = next(n for n in range(len(sizes)) if sum(sizes[:n]) >= wanted)
        with tempfile.TemporaryDirectory() as scratch:
            (path := Path(scratch, "long.conllu")).write_text("\n\n".join(sentences[:n]) + "\n", "utf-8")
            for mode in ("--whole-sentence", "--incremental"):
                before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
                seconds, megabytes = whole_command("anaphora", "cost", str(path), mode)
                used = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
                print(f"{sum(sizes[:n]):,} tokens, {mode}: {seconds:.1f} s, {used:.1f} s of CPU, {megabytes:.0f} MB")


if __name__ == "__main__":
    for part in (speed, neural_speed, shipped, neural, raw, challenges):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
