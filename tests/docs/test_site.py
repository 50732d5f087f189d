"""The manual builds as a site without a warning, so every page is in its contents and every link and anchor holds."""

import re
import subprocess
import sys

import pytest
from helpers import ROOT

import wordcost


@pytest.mark.site
def test_the_site_builds_with_its_references_and_its_search(tmp_path):
    command = [sys.executable, "-m", "sphinx", "--quiet", "--fail-on-warning", "--conf-dir", "docs/site", ".", tmp_path]
    built = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert built.returncode == 0, built.stderr
    functions, keys = ((tmp_path / f"docs/site/{name}.html").read_text("utf-8") for name in ("functions", "keys"))
    assert [name for name in wordcost.__all__ if f'id="wordcost.{name}"' not in functions] == ["__version__"]
    rows = " ".join(re.sub("<[^>]*>", " ", keys).replace("&quot;", '"').split())
    assert "spillover a whole number, at least 0, at most 9 1" in rows
    assert "reml true or false true in format 2; false in format 1" in rows
    assert '"surpris"' in (tmp_path / "searchindex.js").read_text("utf-8")
    assert (tmp_path / "index.html").exists()
