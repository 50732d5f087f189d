"""What wordcost gives for a release's stored files and the inputs beside this module, all of them simulated."""

import contextlib
import io
import json
import shutil
from pathlib import Path

import pandas as pd

import wordcost
from wordcost.cli import main

INPUTS = Path(__file__).parent / "inputs"
# Each stored format, and the command that writes it.
TRAINING = {
    "model.arpa": "ngram text.txt --order 2 --out model.arpa",
    "grammar.pcfg": "grammar trees.mrg --markov 0 --out grammar.pcfg",
    "vectors.txt": "vectors text.txt --dimensions 3 --out vectors.txt",
    "pronouns.json": "anaphora train coreference.conllu --out pronouns.json",
    "paraphrases.json": "paraphrase train gold.tsv --language fr --no-catalogue --restarts 1 --out paraphrases.json",
    "counts.tsv": "paraphrase acquire pairs.tsv --no-catalogue --counts counts.tsv",
}
# Commands that read them, and the others whose output a program may parse.
COMMANDS = {
    "ngram": "score text.txt --ngram model.arpa --lexical",
    "grammar": "score text.txt --grammar grammar.pcfg",
    "vectors": "score text.txt --vectors vectors.txt",
    "explain": "explain text.txt --grammar grammar.pcfg --position 2 --top 1",
    "pronouns": "anaphora cost coreference.conllu --model pronouns.json",
    "pronoun candidates": "anaphora explain coreference.conllu --model pronouns.json",
    "pronoun coefficients": "anaphora coefficients --model pronouns.json",
    "pronoun scores": "anaphora evaluate coreference.conllu --model pronouns.json --json",
    "paraphrases": "paraphrase acquire pairs.tsv --no-catalogue --model paraphrases.json",
    "paraphrase scores": "paraphrase evaluate gold.tsv --language fr --no-catalogue --model paraphrases.json --json",
    "counts": "paraphrase covariates text.txt --no-catalogue --counts counts.tsv --min-count 1",
    "measures": "measures fixations.csv --texts text.txt",
    "fit": "fit times.csv reading_time~(1|participant) reading_time~position+(1+position|participant) --json",
}


def printed(command):
    with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.redirect_stderr(io.StringIO()) as err:
        try:
            main(command.split())
        except SystemExit as stop:
            status = stop.code
    assert status == 0, err.getvalue()
    return out.getvalue()


def parsed(command):
    """A command's JSON, or the first rows of its table."""
    text = printed(command)
    if "--json" in command:
        return json.loads(text)
    return json.loads(pd.read_csv(io.StringIO(text), sep="\t").head(12).to_json(orient="records"))


def fields(value):
    """The names of all the fields in some JSON, as a tree without the values."""
    if isinstance(value, dict):
        return {key: fields(one) for key, one in value.items()}
    tree = {}
    for one in value if isinstance(value, list) else ():
        tree = _merged(tree, fields(one))
    return tree


def _merged(one, other):
    return {key: _merged(one.get(key, {}), other.get(key, {})) for key in one | other}


def returned(results):
    """The fields of what the Python functions return."""
    analysis = results.analyses[0]
    fit, small = analysis.fits["surprisal"], analysis.fits["baseline"]
    corpus = wordcost.load_corpus("table", path="times.csv", language="en")
    tables = {
        "table": analysis.table,
        "comparison": analysis.comparison,
        "effects": analysis.effects,
        "ledger": analysis.ledger,
        "robustness": results.robustness,
        "modes": fit.modes(),
        "compare": wordcost.compare(analysis.fits),
        "unique_contributions": wordcost.unique_contributions(fit),
        "linearity": wordcost.linearity(fit, predictors=["ngram_surprisal"]),
        "bootstrap": wordcost.bootstrap(fit, n=2),
        "score": wordcost.score(wordcost.split_words("Cats sleep.")),
        "texts": corpus.texts,
        "words": corpus.words,
        "readings": corpus.readings,
        "pronoun_costs": wordcost.pronoun_costs("coreference.conllu"),
    }
    records = {
        "contrast": fit.contrast({"length": 1}),
        "fit": fit.to_dict(),
        "results": results.to_dict(),
        "held_out_gain": vars(wordcost.held_out_gain(analysis.table, small.formula, fit.formula)),
        "power": vars(wordcost.power(fit, {"length": 1}, n=2)),
        "explain_pronoun": vars(wordcost.explain_pronoun("coreference.conllu")),
        "figures": dict.fromkeys(results.figures),
    }
    assert all(type(records[name]) is dict for name in ("contrast", "fit", "results"))
    return {name: {column: {} for column in table} for name, table in tables.items()} | fields(records)


def copy_inputs(folder):
    shutil.copytree(INPUTS, folder, dirs_exist_ok=True)
