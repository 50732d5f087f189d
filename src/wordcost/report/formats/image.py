"""A figure as the page holds it."""

import base64
import re
from dataclasses import dataclass

# A point of a figure is this many pixels of the page, which makes its text about as large as a table's.
_PIXELS = 1.75
_PRESENTATION = re.compile(r' (style|clip-path)="([^"]*)"')


@dataclass(frozen=True)
class Image:
    """A figure as base-64 SVG, with its width in pixels."""

    data: str
    caption: str
    width: int

    @classmethod
    def of(cls, svg: str, caption: str) -> "Image":
        """From a file that matplotlib wrote."""
        width = round(_PIXELS * float(re.findall(r'width="([0-9.]+)pt"', svg)[0]))
        return cls(base64.b64encode(compact(svg).encode()).decode(), caption, width)


def compact(svg: str) -> str:
    """The same picture without what only an editor needs, and with each style given once. Its text is not touched."""
    classes: dict[str, str] = {}
    is_kept: list[bool] = []

    def tag(match: re.Match[str]) -> str:
        text = match[0]
        if text == "</g>":
            return text if is_kept.pop() else ""
        if style := ";".join(map(_declaration, _PRESENTATION.findall(text))):
            name = classes.setdefault(style, f"s{len(classes)}")
            text = re.sub(r"/?>$", rf' class="{name}"\g<0>', _PRESENTATION.sub("", text))
        text = re.sub(r'(?<=<g) id="[^"]*"| transform="rotate\(-0 [^)]*\)"', "", text)
        if re.fullmatch(r"<g(\s[^>]*[^/])?>", text):
            is_kept.append(text != "<g>")
        return "" if text in ("<g>", "<g/>") else _rounded(text)

    svg = re.sub(r"(?s)^.*?(?=<svg)|<metadata>.*?</metadata>", "", svg, count=2)
    svg = re.sub(r"<(?:path|text|tspan|use|rect|g)\b[^>]*>|</g>", tag, re.sub(r">\n\s*<", "><", svg))
    return svg.replace("</style>", "".join(f".{name}{{{style}}}" for style, name in classes.items()) + "</style>", 1)


def _declaration(attribute: tuple[str, str]) -> str:
    name, value = attribute
    return (
        re.sub(r"('DejaVu Sans', )[^;]*(sans-serif)", r"\1Arial, \2", value) if name == "style" else f"{name}:{value}"
    )


def _rounded(tag: str) -> str:
    """To hundredths of a point. A factor of scale needs all its digits."""
    tag = tag if "scale(" in tag else re.sub(r"(?<=[0-9]\.[0-9]{2})[0-9]+", "", tag)
    return re.sub(r'(?<=[0-9])\s+(?=[LCQMz"])|(?<=["0-9][LCQM])\s+', "", re.sub(r"\s+", " ", tag))
