"""The reading measures."""

DURATIONS = (
    "first_fixation",
    "single_fixation",
    "first_pass",
    "right_bounded",
    "go_past",
    "total",
    "rereading",
    "reading_time",
)


# The measures that exist only if there was a first pass.
FIRST_PASS = ("first_fixation", "single_fixation", "first_pass", "right_bounded", "go_past", "regression_out")


EVENTS = ("skipped", "regression_out", "regression_in")


MEASURES = (*DURATIONS, *EVENTS, "n_fixations")


OCULOMOTOR = ("launch_distance", "landing_position", "previous_fixated")
