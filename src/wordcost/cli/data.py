"""`data list` and `data fetch`."""

from typing import Annotated

from typer import Argument, Typer

app = Typer(help="List and download public corpora.", no_args_is_help=True, rich_markup_mode=None)


@app.command("list")
def list_corpora() -> None:
    """Show each public corpus with its licence, its citation and whether it is on this computer."""
    from wordcost.corpora.registry import CATALOGUE

    for dataset, names in CATALOGUE.values():
        found = sum(dataset.find(resource.name) is not None for resource in dataset.resources)
        print(dataset.name)
        if names:
            print(f"  In a study: {', '.join(names)}")
        print(f"  Licence:    {dataset.licence}")
        print(f"  Cite:       {dataset.citation}\n  Files here: {found} of {len(dataset.resources)}\n")


@app.command()
def fetch(
    names: Annotated[list[str], Argument(metavar="NAME...", help="As `wordcost data list` gives them.")],
) -> None:
    """Download corpora that are not yet here, check them, and print where their files are."""
    from wordcost.core.options import choose
    from wordcost.corpora.registry import CATALOGUE

    known = {name: dataset for dataset, others in CATALOGUE.values() for name in (dataset.name, *others)}
    for dataset in [choose(name, known, "corpus") for name in names]:
        print(f"{dataset.name}\n  Licence: {dataset.licence}\n  Cite:    {dataset.citation}", flush=True)
        for resource in dataset.resources:
            print(f"  {dataset.get(resource.name)}")
