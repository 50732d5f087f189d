"""Turn the numbers that measure.py saved into the paper's tables and figure."""

import json
from pathlib import Path

from wordcost.paraphrase.meaning.typology import CONTRAST, TYPES
from wordcost.report.similarity import similarity_figure
from wordcost.report.style.theme import save

OUT = Path(__file__).parents[2] / "reports/paraphrase"
KINDS = {
    "Edinburgh": "text",
    "MTRef": "text",
    "WMT22": "text",
    "images": "scene",
    "Multi30k": "scene",
    "headlines": "event",
    "NTREX": "text",
    "French": "text, model-labelled",
}
MIXED = ("Edinburgh", "images", "headlines")
BY_WORD = ("Edinburgh", "MTRef")
results = json.loads((OUT / "results.json").read_text("utf-8"))
systems, shipped, described = (results[part] for part in ("systems", "shipped", "descriptions"))


def table(header, rows):
    return "\n".join("| " + " | ".join(map(str, row)) + " |" for row in (header, ["---"] * len(header), *rows))


def percent(value):
    return "" if value is None else f"{100 * value:.1f}"


def corpus_row(name):
    one = described[name]
    sizes = [f"{one['n_pairs']:,}", f"{one['n_tokens']:,}", f"{one['tokens_per_sentence']:.1f}"]
    agreed = [percent(one.get("agreement", {}).get(grade)) for grade in ("sure", "possible")]
    shares = [f"{percent(one[g]['share'])} ({one[g]['n_tokens']:,})" if g in one else "" for g in ("sure", "possible")]
    return [name, KINDS[name], *sizes, *agreed, *shares]


def scores(columns, measure):
    def cell(result, system):
        found = result["systems"].get(system)
        return " / ".join(map(percent, found[measure].values())) if found else ""

    rows = [[system, *(cell(result, system) for result in columns.values())] for system in systems["MTRef"]["systems"]]
    for label, suffix, system in (
        ("embeddings", " with embeddings", "embeddings"),
        ("paper, five systems", " with embeddings", "paper"),
        ("combined, five systems", " with embeddings", "combined"),
    ):
        rows.append([label, *(cell(systems.get(name + suffix, {"systems": {}}), system) for name in columns)])
    return table(["P / R / F", *columns], rows)


def added(system):
    def f1(corpus, other):
        return percent(systems[corpus if corpus == other else f"{corpus} + {other}"]["systems"][system]["atomic"]["f1"])

    return [[f"{corpus}, {system}", *(f1(corpus, other) for other in (*MIXED, "all"))] for corpus in MIXED]


def transfer_row(tested, other, suffix):
    own, foreign = (systems[tested + suffix + end] for end in ("", f" from {other}"))
    high, low = (one["systems"]["combined"]["atomic"]["f1"] for one in (own, foreign))
    return [tested + suffix, *map(percent, (high, low, high - low)), foreign["n_seen_pairs"]]


def share(part, whole):
    return f"{part} of {whole} ({part / whole:.1%})"


def type_row(name, types):
    totals = {key: sum(one[key] for one in types.values()) for key in ("references", "found")}
    return [
        name,
        *(" / ".join(percent(types[kind][key] / totals[key]) for key in totals) for kind in (*TYPES, CONTRAST)),
    ]


columns = {name: systems[name] for name in ("Edinburgh", "MTRef", "images", "headlines")} | {
    "French": shipped["French"]
}
header = [
    "corpus",
    "type",
    "pairs",
    "tokens",
    "a sentence",
    "agreement, sure",
    "possible",
    "% of tokens, sure",
    "possible",
]
shipped_table = table(
    ["test set", "pairs", "P", "R", "F"],
    (
        [name, one["n_pairs"], *map(percent, one["systems"]["combined"]["atomic"].values())]
        for name, one in shipped.items()
    ),
)
mixed_table = table(
    ["tested on", *(f"+ {corpus}" for corpus in MIXED), "+ all"],
    added("paper"),
)
transfer_table = table(
    ["tested on", "trained on itself", "trained on the other", "loss", "test pairs that the other has a sentence of"],
    (transfer_row(*both, suffix) for suffix in ("", " with embeddings") for both in (BY_WORD, BY_WORD[::-1])),
)
contrast_table = table(
    ["", "contrasts accepted", "synonyms accepted"],
    (
        [name, *(share(one["n_accepted"], one["n"]) for one in both.values())]
        for name, both in results["contrasts"].items()
    ),
)
context_table = table(
    ["alternatives", "for each word", "can replace the word", "some that can", "some that cannot"],
    (
        [
            name,
            f"{one['per_word']:.2f}",
            share(one["n_replace"], one["n"]),
            *("; ".join(one[key]) for key in ("can", "cannot")),
        ]
        for name, one in results["alternatives"].items()
    ),
)
languages = {name: "French" if name in ("NTREX", "French") else "English" for name in KINDS}
means = {(f"{name} ({kind})", languages[name]): described[name]["similarity"] for name, kind in KINDS.items()}
save(similarity_figure(means), OUT / "similarity", ["png"])
(OUT / "report.md").write_text(
    f"""# Bouamor, Max & Vilnat (2012) on public corpora

The paper's corpus is not public, so its tables are redone here wherever there is gold. There is none for subtitles,
and none in French but this project's model-labelled links for 320 pairs of NTREX's two translations.
*images* and *headlines* are Interpretable STS,
which aligns chunks: their scores cannot be compared with the others. Tables are numbered as in the paper.

## Table 1: the corpora

Gold corpora are their test splits. The other three are the first 500 pairs that `paraphrase pairs` chooses.
Only MTRef has a second annotation, and the later may have started from the earlier.

{table(header, map(corpus_row, KINDS))}

## Figure 1: similarity

![Mean cosine, BLEU, TER and METEOR of each corpus's sentence pairs](similarity.png)

## Table 3: systems and validators

Each English column is trained and tuned on that corpus's training split (MTRef: dev, less the pairs that share a
sentence with test). French uses the shipped validator, which has seen only English. `paper` is the paper's validator.

The atomic measure:

{scores(columns, "atomic")}

The all-pairs measure. Only the aligners submit composite pairs, so the others' recall is low by construction.

{scores(columns, "all_pairs")}

The shipped validators, on the atomic measure. They learnt from Edinburgh train and MTRef dev, so arXiv is a third
corpus for them, and French a second language. The embeddings are BERT's in English, and XLM-RoBERTa's in French.
*French, written* is 120 short pairs that a model both wrote and linked.

{shipped_table}

`combined`, trained on one corpus and tested on the other:

{transfer_table}

## Table 4: training on other types too

Atomic F of the paper's validator. On the diagonal nothing is added. Chunks are turned into word links for training.

{mixed_table}

## Table 5: automatic types

The percentage of sure references, and of those that `combined` found, in each type. The paper sorted pairs by hand;
these types are automatic, and have not been checked against any annotation. For *images* and *headlines* they are
of the word links that the chunks were turned into, which hold no inclusions.

{table(["corpus", *TYPES, CONTRAST], (type_row(name, one["types"]) for name, one in columns.items()))}

## Sameness and contrast

A model wrote the frames and their fillers, without seeing the lists of contrasts. The lists were extended once after a
first score on these rows had been seen (12% of the French contrasts accepted, with no resources), from 1,200 other
pairs of words; the test rows that failed were not looked at. Before that extension the lists missed 24% of those French
pairs and 15% of the English, which is a fair guess for contrasts between rarer words when there are no resources.

{contrast_table}

## Alternatives in context

Each row is 200 alternatives, drawn from Natural Stories and UCL in English, and from UD Sequoia and GSD in French; with
the encoder, from 3,500 and 16,000 words of their sentences. The counts are the pivot's, with all the
resources. They are model-labelled, by a model that saw the three samples shuffled together. It asked whether the
alternative could stand there with nothing else changed, be grammatical and say the same. Out of context an alternative
is a lemma, so it may fail by its form alone. The French sample is a second one, from other sentences: a first showed
that a word could come back as its own alternative, and the French weights were fitted again, with more labels.

{context_table}
""",
    "utf-8",
)
