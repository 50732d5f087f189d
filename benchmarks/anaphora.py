"""The pronoun resolvers' accuracy and speed.

    python benchmarks/anaphora.py [shipped] [folds] [raw] [speed]

`shipped` scores the files that ship on corpora that they were not trained on, and draws their reliability in
reports/pronouns. `raw` needs spaCy.
"""

import resource
import sys
import tempfile
from pathlib import Path

from command import whole_command

from wordcost.anaphora.evaluation.scoring import outcomes, summarise
from wordcost.anaphora.mentions.lexicon import load_lexicon
from wordcost.anaphora.resolvers.resolver import Resolver
from wordcost.anaphora.resolvers.training import train
from wordcost.catalogue.coreference import corpus_files
from wordcost.files.archive import read_members
from wordcost.predictors.coreference import read_corpora
from wordcost.report.pronouns import reliability_figure, save_figure
from wordcost.tools.pronouns import evaluate_anaphora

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


def folds():
    """As `evaluate --folds 10`, but with one training for all three ways of reading."""
    lexicon = load_lexicon("fr")
    documents, results = read_corpora(["democrat-dev"], lexicon), {label: [] for label in list(MODES)[:3]}
    for fold in range(10):
        others = [document for i, document in enumerate(documents) if i % 10 != fold]
        model = train(others, lexicon, modes=["gold chains, incremental", "own chains, whole sentence"])
        for label, own in results.items():
            resolver = Resolver(model=model, lexicon=lexicon, **MODES[label])
            own += [one for document in documents[fold::10] for one in outcomes(resolver, document, "entity")]
    for label, own in results.items():
        report("democrat-dev", f"{label}, ten folds", summarise(own))


def raw():
    for corpus in CORPORA:
        for incremental in (False, True):
            scores = show(corpus, "raw" + ", incremental" * incremental, raw=True, incremental=incremental)
        print("    detection:", scores["detection"])
    for corpus in ("gap", "winogender"):
        print(corpus, evaluate_anaphora(corpus), flush=True)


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
    for part in (speed, shipped, folds, raw):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
