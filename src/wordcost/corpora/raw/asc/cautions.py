"""What an ASC file leaves open, and the key that settles it."""

import math
from collections import Counter
from collections.abc import Sequence

from wordcost.core.errors import suggest, warn
from wordcost.core.options import OptionError
from wordcost.corpora.raw.asc.trials import Trial


def check_messages(trials: Sequence[Trial], seen: Counter[str], *, onset: str | None, offset: str | None) -> None:
    """Stop if a message that the user named is in no trial. `seen` are those of the trials that lack it."""
    lacking = {
        "onset": (onset, sum(math.isnan(trial.onset) for trial in trials)),
        "offset": (offset, sum(not trial.has_offset for trial in trials)),
    }
    for key, (name, count) in lacking.items():
        if name and count == len(trials):
            when = " after its onset" if key == "offset" else ""
            cause = f"No trial has the message {name!r}{when}, which is given for {key}."
            raise OptionError(cause, remedy=suggest(name, [message for message, _ in seen.most_common(200)]))
    if offset and (count := lacking["offset"][1]):
        warn(f"{count:,} trials lack the message {offset!r}, and run to their end.")


def warn_of_gaps(trials: Sequence[Trial], missing: Sequence[str], eye: str | None) -> None:
    """Files of areas that were not found, and an eye that the user did not choose."""
    if missing:
        warn(
            f"{len(set(missing)):,} files of interest areas were not found, such as {missing[0][-200:]}. "
            "Name their folder with areas."
        )
    if eye is None and (count := sum(trial.is_binocular for trial in trials)):
        warn(f'{count:,} trials have both eyes, and the right is used. For the other, set eye = "left".')
    if eye and (count := sum(trial.eye not in (None, eye[0].upper()) for trial in trials)):
        warn(f"{count:,} trials have no fixation of the {eye} eye, and the other is used.")


def warn_of_screens(trials: Sequence[Trial], *, has_onset: bool, has_offset: bool) -> None:
    """Fixations on a cross or a question must not pass for reading."""
    read = [trial for trial in trials if trial.display and len(trial.fixations)]
    if not has_onset and (count := sum(trial.has_rival_screen for trial in trials)):
        warn(
            f"{count:,} trials load several sets of areas, and the largest is taken for the text. "
            "To be sure, name the message that marks the text's appearance with onset."
        )
    if not has_onset and (count := sum(math.isnan(trial.onset) for trial in read)):
        warn(
            f"In {count:,} trials nothing tells when the text appeared, so their fixations count from the start. "
            "Name the message that marks it with onset."
        )
    if not has_offset and (count := sum(trial.is_redrawn for trial in read)):
        warn(
            f"In {count:,} trials the screen is drawn again, and later fixations still count as reading. "
            "If the text was gone by then, name the message that marks its end with offset."
        )
