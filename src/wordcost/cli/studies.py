"""`demo`, `init`, `run` and `report`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def demo(out: Annotated[Path, Option(help="The folder for the report.")] = Path("wordcost-demo")) -> None:
    """Run the whole pipeline, offline, on bundled texts and simulated readers."""
    from wordcost.demo.example import recovery, run_demo

    results = run_demo(out)
    table = recovery(results).to_string(index=False, float_format="{:.2f}".format)
    print(f"The readers are simulated. Planted and recovered effects, in ms for each unit:\n{table}\n\n{results}")


def init(folder: Annotated[Path, Argument(metavar="DIR", help="Where to write the study.")]) -> None:
    """Write a commented study that runs, with simulated data to replace."""
    from wordcost.demo.example import write_example

    study = write_example(folder)
    print(f'Wrote {study}, with simulated data. Run it with:\n  wordcost run "{study}"')


def run(
    study: Annotated[Path, Argument(metavar="STUDY.toml", help="The study file.")],
    out: Annotated[Path | None, Option(help="The folder for the results, in place of the study's own.")] = None,
    jobs: Annotated[int, Option(help="How many fits to run at once; -1 for one on each core.")] = 1,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Run the fits on this Dask cluster.")] = None,
    report: Annotated[bool, Option(help="Write the report too, or only store the results.")] = True,
) -> None:
    """Run a study, and write its report, results, figures and tables."""
    from wordcost.study import pipeline

    print(pipeline.bring_up_to_date(study, out, jobs, scheduler, report=report))


def report(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="Where a run stored its results.")],
    jobs: Annotated[int, Option(help="How many figures to draw at once; -1 for one on each core.")] = 1,
) -> None:
    """Write the report, figures and tables from stored results."""
    from wordcost.study.results import Results

    results = Results.load(folder)
    results.write_report(jobs=jobs)
    print(f"Report: {results.folder / 'report.html'}")
