import pytest


@pytest.fixture
def saved(tmp_path):
    """Write a file, and give its path."""

    def save(text, name="results.txt", encoding="utf-8"):
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode(encoding))
        return path

    return save
