"""Every kind of region that a study can name."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from wordcost.core.errors import suggest
from wordcost.core.options import OptionError, choose, parse_options
from wordcost.gaze.anchored import LeftwardRegions, SpilloverRegions, WindowRegions, WordRegions
from wordcost.gaze.positions import PositionRegions
from wordcost.gaze.regions import RegionOptions
from wordcost.gaze.spans import SentenceRegions, SpanRegions

KINDS: dict[str, type[RegionOptions]] = {
    "word": WordRegions,
    "sentence": SentenceRegions,
    "window": WindowRegions,
    "leftward": LeftwardRegions,
    "spillover": SpilloverRegions,
    "span": SpanRegions,
    "position": PositionRegions,
}


def parse_regions(name: str, section: Mapping[str, Any], folder: Path = Path()) -> RegionOptions:
    """The options of a `[regions.NAME]` section."""
    keys, settings = ("regions", name), dict(section)
    if "kind" not in settings:
        raise OptionError(f"The key 'kind' is missing for the regions {name!r}.", remedy=suggest("", KINDS), keys=keys)
    return parse_options(
        choose(settings.pop("kind"), KINDS, "kind of region", (*keys, "kind")), settings, folder=folder, keys=keys
    )
