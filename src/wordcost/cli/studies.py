"""`demo`, `init`, `run` and `report`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from wordcost.cli import raw
from wordcost.cli.common import Encoding

ReportLanguage = Annotated[str | None, Option(metavar="en|fr", help="The report's language, in place of the study's.")]


def demo(out: Annotated[Path, Option(help="The folder for the report.")] = Path("wordcost-demo")) -> None:
    """Run the whole pipeline, offline, on bundled texts and simulated readers."""
    from wordcost.demo.example import recovery, run_demo

    results = run_demo(out)
    table = recovery(results).to_string(index=False, float_format="{:.2f}".format)
    print(f"The readers are simulated. Planted and recovered effects, in ms for each unit:\n{table}\n\n{results}")


def sample(
    name: Annotated[str, Argument(help="self-paced, pcibex, eyelink, pronouns or afrikaans.")],
    out: Annotated[Path, Option(help="The folder to write in.")] = Path(),
) -> None:
    """Write the simulated files that a tutorial works on."""
    from wordcost.demo.samples.writing import write_sample

    print("The data in these files are simulated:", *write_sample(name, out), sep="\n")


def init(
    folder: Annotated[Path, Argument(metavar="DIR", help="Where to write the study.")],
    files: Annotated[
        list[Path] | None, Argument(metavar="[FILES]...", help="An experiment's raw files, or a folder of them.")
    ] = None,
    language: Annotated[str | None, Option(help="The language of their texts, such as fr. By default en.")] = None,
    format: raw.Format = None,
    areas: raw.Areas = None,
    pattern: raw.Patterns = None,
    column: raw.Columns = None,
    key: raw.Keys = None,
    encoding: Encoding = None,
) -> None:
    """Write a commented study that runs: for your raw files, or with simulated data to replace."""
    from wordcost.core.errors import InputError
    from wordcost.demo.example import write_example
    from wordcost.study.draft.writing import write_draft

    options = raw.reader_options(areas, pattern, column, key, encoding) | ({"language": language} if language else {})
    if files:
        study, doubts = write_draft(folder, files, format, options)
        print("\n  ".join([f"Wrote {study}. Check these points in it:", *doubts]))
        print(f'Then run it with:\n  wordcost run "{study}"')
    elif options or format or folder.is_file():
        raise InputError("init needs a folder, and then the raw files.", remedy="Write: wordcost init DIR FILES")
    else:
        study = write_example(folder)
        print(f'Wrote {study}, with simulated data. Run it with:\n  wordcost run "{study}"')


def run(
    study: Annotated[Path, Argument(metavar="STUDY.toml", help="The study file.")],
    out: Annotated[Path | None, Option(help="The folder for the results, in place of the study's own.")] = None,
    jobs: Annotated[int, Option(help="How many fits to run at once; -1 for one on each core.")] = 1,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Run the fits on this Dask cluster.")] = None,
    report: Annotated[bool, Option(help="Write the report too, or only store the results.")] = True,
    report_language: ReportLanguage = None,
) -> None:
    """Run a study, and write its report, results, figures and tables."""
    from wordcost.study import pipeline

    print(pipeline.bring_up_to_date(study, out, jobs, scheduler, report=report, report_language=report_language))


def report(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="Where a run stored its results.")],
    jobs: Annotated[int, Option(help="How many figures to draw at once; -1 for one on each core.")] = 1,
    report_language: ReportLanguage = None,
) -> None:
    """Write the report, figures and tables from stored results."""
    from wordcost.study.results import Results

    results = Results.load(folder)
    results.write_report(jobs=jobs, report_language=report_language)
    print(f"Report: {results.folder / 'report.html'}")


def archive(
    study: Annotated[Path, Argument(metavar="STUDY.toml", help="The study file.")],
    out: Annotated[Path, Option(help="The zip file to write.")] = Path("archive.zip"),
    jobs: Annotated[int, Option(help="How many fits to run at once; -1 for one on each core.")] = 1,
) -> None:
    """Pack a study, with anonymised data and R scripts, for a journal's archive."""
    from wordcost.study.archive import packing

    print(f"Archive: {packing.archive(study, out, jobs=jobs)}")
