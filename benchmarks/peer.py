"""Running a peer through Rscript, on one thread, with the same table and formula that wordcost gets."""

import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

import wordcost


@dataclass(frozen=True)
class Job:
    name: str
    table: pd.DataFrame
    formula: str
    family: str = "gaussian"
    reml: bool = False
    peer: str = "lme4"
    dispersion: str | None = None

    def fit(self):
        return wordcost.fit(self.table, self.formula, family=self.family, reml=self.reml, dispersion=self.dispersion)


def in_r(jobs, *, thorough=False):
    """The log-likelihood and CPU seconds of each job. Reading the table is not timed."""
    with tempfile.TemporaryDirectory() as folder:
        listed = []
        for number, job in enumerate(jobs):
            path = Path(folder, f"{number}.csv")
            job.table.to_csv(path, index=False)
            listed.append(vars(job) | {"table": path})
        pd.DataFrame(listed).to_csv(Path(folder, "jobs.tsv"), sep="\t", index=False)
        script = Path(__file__).with_name("peer.R")
        command = ["Rscript", script, Path(folder, "jobs.tsv"), "thorough" if thorough else "default"]
        environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
        output = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, check=True).stdout
    return [tuple(map(float, line.split("\t"))) for line in output.splitlines()]
