"""The README of an archive."""

from collections.abc import Mapping, Sequence

from wordcost.results.study import StudyRecord

_RERUN = """## Running it again

In this folder, with wordcost {version} installed:

    wordcost run study.toml

That writes the report and its tables into the folder `results`. Their numbers should be those of `numbers.csv`.
To fit the same models in R, which needs the package lme4, run any script of the folder `r`:

{scripts}

A script prints R's log-likelihoods beside wordcost's, and stops with an error if they differ.

## The files

| file | holds |
| --- | --- |
| `study.toml` | The study, which reads whatever this archive holds in `data`. |
| `original-study.toml` | The study with the settings that first read the corpora and computed the predictors. |
| `numbers.csv` | The original run's counts of rows, log-likelihoods, coefficients and corrected p-values. |
| `manifest.json` | The versions of the software, and the checksums of the original inputs and of the files here. |
| `data` | The tables of each corpus that is included, and the predictors' values, as Parquet files. |
| `r` | A script for each analysis. If its corpus is included, its rows are beside it as tab-separated text. |

A path that starts with `not-included` stands for a file that is not in this archive."""
_WITHHELD = (
    "Its words and readings are not included. {reason} wordcost downloads a public corpus itself; for any other, put "
    "the paths of your own copy into `study.toml`, and the name of any excluded participant in place of their code. "
    "A run with `show_text = true` then writes the R scripts again, with their rows, into `results/r`."
)


def guide(results: StudyRecord, withheld: Mapping[str, str], kept: Mapping[str, Sequence[str]]) -> str:
    """`withheld` gives the reason for each corpus that is left out, and `kept` the further columns of the others."""
    paragraphs = [f"# {results.title}", "This archive was made by wordcost.", "## The data"]
    for corpus in results.corpora:
        sentences = [f"**{corpus.name}.**", *(["Its readers are simulated."] if corpus.simulated else [])]
        if corpus.name in withheld:
            sentences.append(_WITHHELD.format(reason=withheld[corpus.name]))
        else:
            sentences.append("It is included, with codes in place of any participants' names.")
            sentences += [f"Its licence is: {corpus.licence}"] if corpus.licence else []
        if kept.get(corpus.name):
            sentences.append(f"Besides the usual columns it has these: {', '.join(kept[corpus.name])}.")
        paragraphs.append(" ".join([*sentences, *([f"Please cite: {corpus.citation}"] if corpus.citation else [])]))
    scripts = "\n".join(f"    Rscript r/{analysis.id}.R" for analysis in results.analyses)
    return "\n\n".join([*paragraphs, _RERUN.format(version=results.versions["wordcost"], scripts=scripts)]) + "\n"
