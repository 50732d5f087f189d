"""Each test has a folder of its own, and only the resources that it names."""

import pytest

from wordcost.paraphrase.resources import finding as resources


@pytest.fixture(autouse=True)
def no_resources(monkeypatch, tmp_path, request):
    monkeypatch.chdir(tmp_path)
    if not request.node.get_closest_marker("shared"):
        monkeypatch.setenv("WORDCOST_DATA", str(tmp_path))
    monkeypatch.setattr(resources, "_INSTALLED", {})
    monkeypatch.delenv("WNSEARCHDIR", raising=False)


@pytest.fixture
def write(tmp_path):
    def saved(name, *lines):
        (tmp_path / name).write_text("\n".join(lines) + "\n", "utf-8")
        return tmp_path / name

    return saved
