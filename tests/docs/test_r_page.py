"""The code of the page on R runs, and gives what the page says."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import ROOT

CHECKS = r"""
stopifnot(identical(words$length, c(3L, 3L, 3L, 3L, 6L)), effects$lower[1] < 4.5, effects$upper[1] > 4.5)
own <- strsplit(grep("^ *ngram_surprisal", printed, value = TRUE)[1], " +")[[1]]
stopifnot(abs(as.numeric(own[own != ""][2]) - lme4::fixef(fit)[["ngram_surprisal"]]) < 0.01)
writeLines("NA 007 say\"s l'\u00e9t\u00e9", "it's awkward.txt")
awkward <- read_table(wordcost("score", "it's awkward.txt"))
stopifnot(identical(awkward$word, c("NA", "007", "say\"s", "l'\u00e9t\u00e9")))
stopifnot(inherits(try(wordcost("score", "absent.txt"), silent = TRUE), "try-error"))
cat("All is well.\n")
"""


@pytest.mark.r
def test_the_examples_run_in_order(tmp_path):
    code = re.findall(r"```r\n(.*?)```", (ROOT / "docs/r.md").read_text("utf-8"), re.DOTALL)
    (tmp_path / "page.R").write_text("\n".join([*code, CHECKS]), "utf-8")
    environment = os.environ | {
        "WORDCOST_PROGRAM": str(Path(sys.executable).with_name("wordcost")),
        "LC_ALL": "C.UTF-8",
    }
    done = subprocess.run(["Rscript", "page.R"], cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8")
    assert done.stdout.endswith("All is well.\n"), done.stdout[-2000:] + done.stderr[-2000:]
