"""Every spoken word of a subtitle track is read, once."""

import pytest

from wordcost.paraphrase.pairs.subtitles import read_subtitles


def spoken(tmp_path, cues, names=None):
    blocks = [f"{names[i] if names else i}\n00:0{i}.000 --> 00:0{i + 1}.000\n{cue}" for i, cue in enumerate(cues)]
    (tmp_path / "a.vtt").write_text("\n\n".join(["WEBVTT\nKind: captions", "NOTE a --> b", *blocks]), "utf-8")
    return " ".join(one.text for one in read_subtitles(tmp_path / "a.vtt", "en"))


def test_a_cue_may_have_any_name(tmp_path):
    assert spoken(tmp_path, ["One.", "Two.", "Three."], ["STYLES", "REGION-4", "NOTE 3"]) == "One. Two. Three."


@pytest.mark.parametrize(
    ("cues", "text"),
    [
        (["Come<BR/>in\\Nnow, <i>3 < 4 and 5 > 4</i>."], "Come in now, 3 < 4 and 5 > 4."),
        (["[a door\ncloses]\n- Who?\n(SIGHS)\n- Me (I think)."], "Who? Me (I think)."),
        (
            [" \nwe set<00:00.500><c> out</c>", "we set out\n ", "we set out\nat dawn", "at dawn\non foot"],
            "we set out at dawn on foot",
        ),
        (["We set", "We set out at", "We set out at dawn."], "We set out at dawn."),
        (["Run!", "Run!", "Run! Now!", "Why?"], "Run! Run! Run! Now! Why?"),
    ],
)
def test_markup_and_rolling_lines_are_not_speech(tmp_path, cues, text):
    assert spoken(tmp_path, cues) == text
