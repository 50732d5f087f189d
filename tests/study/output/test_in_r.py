"""A format 2 study, refitted by the script that it exports and tested by lmerTest."""

import subprocess

import numpy as np
import pytest
from designs import experiment, latin_square
from helpers import quiet

import wordcost

pytestmark = [quiet, pytest.mark.r]
ANOVA = """
for (fit in fits[vapply(models, function(model) model$reml, TRUE)]) {
  fit <- lmerTest::lmer(formula(fit), rows, start = list(theta = getME(fit, "theta")))
  cat("F", unlist(tail(anova(fit), 1)[c("F value", "NumDF", "DenDF", "Pr(>F)")]), "\\n")
}
"""


def test_the_script_agrees_on_every_fit_and_lmertest_on_every_f(tmp_path, no_figures):
    table = latin_square(n_participants=18, n_items=12, effect=25).query("not (participant < 'p12' and item < 3)")
    table = table.assign(group=np.array(list("abc"))[table["participant"].str[1:].astype(int) % 3])
    results = wordcost.run(experiment(tmp_path, table, models={"hard": "+ hard", "group": "+ group"}))
    (analysis,) = results.to_dict()["analyses"]
    script = results.folder / "r" / f"{analysis['id']}.R"
    script.write_text(script.read_text("utf-8") + ANOVA, "utf-8")
    printed = subprocess.check_output(["Rscript", script], encoding="utf-8").splitlines()
    end = printed.index("The log-likelihoods agree to within 0.01.")
    own = [fit["log_likelihood"] for key in ("models", "paired_models", "reml_models") for fit in analysis[key]]
    assert len(own) == 9
    assert [float(line.split()[-2]) for line in printed[1:end]] == pytest.approx(own, abs=0.01)
    theirs = [list(map(float, line.split()[1:])) for line in printed[end + 1 :]]
    ours = [[test[key] for key in ("statistic", "df", "df_denominator", "p_value")] for test in analysis["tests"]]
    np.testing.assert_allclose(ours, theirs, rtol=0.01)
