"""report.html: one file that holds its own styles and figures, and needs no network."""

import base64
import io
import warnings
from pathlib import Path
from typing import Any

import jinja2
import matplotlib

from wordcost.report import wording
from wordcost.report.figures import Figure, figures


def write_report(results: dict[str, Any], folder: Path) -> None:
    """Write `report.html`, and each figure again under `figures/`."""
    units = {corpus["name"]: {c["name"]: c["unit"] for c in corpus["columns"]} for corpus in results["corpora"]}
    images: dict[str, dict[str, dict[str, str]]] = {}
    (folder / "figures").mkdir()
    for analysis in results["analyses"]:
        images[analysis["id"]] = {}
        for figure in figures(analysis, units[analysis["corpus"]]):
            png = _render(figure)
            (folder / "figures" / f"{analysis['id']}-{figure.name}.png").write_bytes(png)
            images[analysis["id"]][figure.name] = {
                "data": base64.b64encode(png).decode(),
                "caption": figure.caption,
            }
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("wordcost.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        name: getattr(wording, name) for name in ("number", "decimals", "p_value", "flags", "finding", "response_unit")
    }
    page = environment.get_template("report.html").render(results | {"images": images, "units": units})
    (folder / "report.html").write_text(page, encoding="utf-8")


def _render(figure: Figure) -> bytes:
    stream = io.BytesIO()
    # A name such as $x$ is text, not mathematics. The plotting libraries' deprecations are not the user's concern.
    with matplotlib.rc_context({"text.parse_math": False}), warnings.catch_warnings(action="ignore"):
        figure.plot.save(stream, format="png", dpi=150, verbose=False)
    return stream.getvalue()
