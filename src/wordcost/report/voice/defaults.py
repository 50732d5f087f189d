"""What the built-in columns and the public corpora are called, unless a study says otherwise.

These are looked up when a report is written, and not stored with the results, so that earlier results get them too.
"""

import re

from wordcost.report.voice.messages import message, say
from wordcost.results.corpus import PredictorRecord

# The columns that no section of a study gives, and the groups of random effects.
COLUMNS = {
    "length": message("word length"),
    "log_frequency": message("word frequency"),
    "position": message("position in the text"),
    "sentence_position": message("position in the sentence"),
    "line_position": message("position in the line"),
    "presentation_order": message("order of presentation"),
    "previous_fixated": message("fixation of the previous word"),
    "launch_distance": message("launch distance"),
    "landing_position": message("landing position"),
    "participant": message("participant"),
    "item": message("item"),
    "condition": message("condition"),
    "region": message("region"),
    "word": message("word"),
    "text_id": message("text"),
    "sentence_id": message("sentence"),
    "region_id": message("region of a text"),
    "word_form": message("word type"),
}
_TOKENS = {"n_tokens": message("number of tokens")}
_ATTENTION = {
    "entropy": message("attention entropy"),
    "entropy_change": message("change in attention entropy"),
    "manhattan": message("attention distance (Manhattan)"),
    "earth_movers": message("attention distance (earth mover's)"),
}
_NODES = {
    "top_down": message("top-down node count"),
    "bottom_up": message("bottom-up node count"),
    "left_corner": message("left-corner node count"),
}
_VARIATION = {
    "known": message("known lexical variation"),
    "alternatives": message("number of alternative wordings"),
    "entropy": message("entropy of wordings"),
    "surprisal": message("surprisal of the wording"),
    "reworded": message("rate of rewording"),
    "dominance": message("dominance of the wording"),
    "rewords_earlier": message("rewording of an earlier word"),
}
# By kind of predictor, and by the column's name without its section's. A name may be a pattern with a `detail`.
_OF_KINDS: dict[str, dict[str, str]] = {
    "language-model": {
        "surprisal": message("{model} surprisal"),
        "entropy": message("{model} entropy"),
        "entropy_change": message("change in {model} entropy"),
        "renyi_entropy": message("{model} Rényi entropy"),
        "renyi_entropy_change": message("change in {model} Rényi entropy"),
        "surprisal_t(?P<detail>.+)": message("{model} surprisal at temperature {detail}"),
        "surprisal_layer_?(?P<detail>.+)": message("{model} surprisal at layer {detail}"),
        "erased_surprisal": message("{model} surprisal with a lossy context"),
        **_TOKENS,
    },
    "masked-model": {"surprisal": message("{model} masked surprisal"), **_TOKENS},
    "attention": _ATTENTION | _TOKENS,
    "ngram": {"surprisal": message("n-gram surprisal")},
    "pcfg": {
        "surprisal": message("grammar surprisal"),
        "entropy": message("grammar entropy"),
        "entropy_reduction": message("entropy reduction"),
        "entropy_change": message("change in grammar entropy"),
        "syntactic_surprisal": message("syntactic surprisal"),
        "lexical_surprisal": message("lexical surprisal"),
        "unknown": message("absence from the grammar"),
    },
    "semantic": {
        "previous": message("semantic distance from the last content word"),
        "additive": message("semantic distance"),
        "multiplicative": message("multiplicative semantic distance"),
        "content": message("content-word status"),
    },
    "integrated": {
        "surprisal": message("integrated surprisal"),
        "semantic_surprisal": message("semantic surprisal"),
    },
    "anaphora": {
        "pronoun": message("pronoun status"),
        "form": message("pronoun form"),
        "pair_cost": message("pronoun pair cost"),
        "n_candidates": message("number of candidate antecedents"),
        "entropy": message("pronoun entropy"),
        "normalised_entropy": message("normalised pronoun entropy"),
        "prior_entropy": message("entropy before the pronoun"),
        "entropy_reduction": message("pronoun entropy reduction"),
        "surprisal": message("referent surprisal"),
        "n_entities": message("number of entities"),
        "next_mention_entropy": message("next-mention entropy"),
        "bayesian_entropy": message("Bayesian pronoun entropy"),
        "expected_surprisal": message("expected referent surprisal"),
        "retrieval_time": message("retrieval time"),
    },
    "discourse": {
        "mention": message("mention status"),
        "new": message("entity novelty"),
        "surprisal": message("discourse surprisal"),
        "integrated_surprisal": message("grammar and discourse surprisal"),
    },
    "locality": {
        "integration": message("integration cost"),
        "integration_(?P<detail>[cvm]+)": message("integration cost ({detail})"),
        "referent": message("new discourse referent"),
        "distance": message("integration distance"),
        "dependency_length": message("dependency length"),
        "storage": message("storage cost"),
        "head_distance": message("distance to the head"),
        "word_class": message("word class"),
        "relation": message("dependency relation"),
    },
    "nodes": {**_NODES, "depth": message("embedding depth"), "depth_fall": message("fall in embedding depth")},
    "paraphrase": {
        **_VARIATION,
        "meaning_surprisal": message("meaning surprisal"),
        "wording_surprisal": message("wording surprisal"),
    },
    "cloze": {
        "probability": message("cloze probability"),
        "surprisal": message("cloze surprisal"),
        "logit": message("cloze log-odds"),
    },
}
# What the start of a name adds to the label of the rest.
_VARIANTS = {
    "norm_": message("{label}, weighted by norms"),
    "residual_": message("{label}, with the residual stream"),
    "expected_": message("expected {label}"),
    "phrase_": message("{label} for the phrase"),
}
_CORPORA = {
    "ucl-eyetracking": message("UCL eye tracking"),
    "ucl-self-paced": message("UCL self-paced reading"),
    "ucl-word-means": message("UCL word means"),
    "french-treebank": message("French Treebank"),
    "hindi": message("Potsdam-Allahabad Hindi"),
    "grodner-gibson-2005": message("Grodner and Gibson's experiment"),
    "husain-2014": message("Husain et al.'s experiment"),
    "natural-stories": "Natural Stories",
    "ucl": "UCL",
    "copco": "CopCo",
    "dundee": "Dundee",
    "feta": "FETA",
    "geco": "GECO",
    "meco": "MECO",
    "onestop": "OneStop",
    "potec": "PoTeC",
    "provo": "Provo",
}
# The regions to which a public experiment's files give codes.
_REGIONS = {
    "husain-2014": {
        "NP1": message("first noun phrase"),
        "RCPn": message("relative pronoun"),
        "PreRCVerb": message("before the embedded verb"),
        "RCObj": message("embedded object"),
        "RCSubj": message("embedded subject"),
        "RCVerb": message("embedded verb"),
        "PreMainVerb": message("before the main verb"),
        "MainVerb": message("main verb"),
    }
}


def model_name(name: str) -> str:
    """A neural model without its publisher.

    >>> model_name("openai-community/gpt2-medium"), model_name("EleutherAI/pythia-70m")
    ('GPT-2 medium', 'pythia-70m')
    """
    return re.sub(r"^gpt2(-|$)", "GPT-2 ", name.rpartition("/")[2]).strip()


def column_label(predictor: PredictorRecord, name: str) -> str | None:
    """The label of one of a built-in predictor's columns, by its name without the section's."""
    model = model_name(str(predictor.settings.get("model") or ""))
    for pattern, label in _OF_KINDS.get(predictor.kind or "", {}).items():
        if match := re.fullmatch(pattern, name):
            return say(label, model=model, detail=match.groupdict().get("detail", "").upper().replace("_", "."))
    for start, label in _VARIANTS.items():
        if name.startswith(start) and (rest := column_label(predictor, name.removeprefix(start))):
            return say(label, label=rest)
    return None


def public_label(reader: str, languages: str) -> str | None:
    """The short name of a public corpus. MECO has a part in each language."""
    if re.fullmatch("meco-..", reader):
        return f"MECO ({languages})"
    return say(_CORPORA[reader]) if reader in _CORPORA else None


def public_regions(reader: str) -> dict[str, str]:
    """The labels of a public experiment's regions."""
    return {code: say(label) for code, label in _REGIONS.get(reader, {}).items()}
