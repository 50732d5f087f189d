"""The public corpora with coreference, by the names that commands and studies may give in place of a path."""

from pathlib import Path

from wordcost.catalogue.definitions import Catalogue, dataset

DATASETS = Catalogue("coreference")
STORIES = dataset("natural-stories-coreference")


def corpus_files(corpus: str | Path) -> list[Path]:
    """A path as it is, or the files of a public corpus, downloaded if need be."""
    if isinstance(corpus, Path):
        return [corpus]
    public = DATASETS[corpus][0]
    return [public.get(resource.name) for resource in public.resources]
