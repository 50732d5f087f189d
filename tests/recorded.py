"""A small experiment, and the file that each program would leave of it."""

import csv
import io
import json
import random
from itertools import accumulate
from typing import NamedTuple

import wordcost

# Every file holds these where its program would: in a form, as a worker's ID, or as an address.
PRIVATE = ("Ottilie Quarrington", "5f9c2ab17d3e4c", "quarrington@example.org", "9b74c9897bac770ffc029102a200c5")
NAME, WORKER, MAIL, ADDRESS = PRIVATE
NOUNS = ("ferry", "baker", "pilot", "judge", "nurse", "clerk", "tenor", "miner")


class Reading(NamedTuple):
    """`kind` is exp, filler or practice. `choices` are a maze's, and `answer` is None where there is no question."""

    kind: str
    item: int
    condition: str | None
    words: list[str]
    times: list[int]
    choices: list[int]
    answer: int | None

    @property
    def label(self):
        return f"exp{self.item}_{self.condition}" if self.condition else f"{self.kind}{self.item}"

    @property
    def place(self):
        return {"exp": 10, "filler": 100, "practice": 0}[self.kind] + 2 * self.item + (self.condition == "b")

    @property
    def sentence(self):
        return " ".join(self.words)


def experiment(seed=0, n_participants=4, n_items=4, verb="left,"):
    """Each participant's readings, in a Latin square. The third word takes 80 ms longer in condition b."""
    draw, people = random.Random(seed), []

    def reading(kind, item, condition, words):
        times = [draw.randrange(250, 450) + 80 * (condition == "b" and i == 2) for i in range(len(words))]
        choices = [int(i == 0 or draw.random() > 0.1) for i in range(len(words))]
        return Reading(kind, item, condition, words, times, choices, draw.choice([1, 1, 0, None]))

    for person in range(n_participants):
        trials = [reading("filler", 1, None, ['"Café', "100%", "null"]), reading("filler", 2, None, ["It", "rained."])]
        for item in range(1, n_items + 1):
            condition = "ab"[(person + item) % 2]
            words = ["The", NOUNS[item - 1], verb if condition == "a" else "vanished,", "we", "think."]
            trials.append(reading("exp", item, condition, words))
        draw.shuffle(trials)
        people.append([reading("practice", 1, None, ["Try", "this."]), *trials])
    return people


def expected(people):
    """Participant, position, word, time and accuracy, as `read_raw` should give them."""
    return [
        [str(person), position, word, time, trial.answer]
        for person, trials in enumerate(people, 1)
        for trial in trials
        for position, (word, time) in enumerate(zip(trial.words, trial.times, strict=True), 1)
    ]


def found(readings):
    rows = readings[["participant", "position", "word", "reading_time", "accuracy"]].astype(object)
    return rows.where(rows.notna(), None).to_numpy().tolist()


# Ibex and PCIbex

COMMON = ["Controller name", "Item number", "Element number", "Type", "Group"]
DASHED = ["Word number", "Word", "Reading time", "Newline?", "Sentence (or sentence MD5)"]
MAZE = ["Word number", "Word", "Alternative", "Word on (0=left, 1=right)", "Correct", "Reading time", "Sentence"]
QUESTION = ["Question (NULL if none).", "Answer", "Whether or not answer was correct (NULL if N/A)", "Time taken"]
PENN = ["PennElementType", "PennElementName", "Parameter", "Value", "EventTime"]


def escaped(cell):
    return str(cell).replace("%", "%25").replace(",", "%2C")


def controller_rows(trial, maze):
    """Each row's controller, its own columns' names, and their values. A wrong choice ends a maze."""
    for i, (word, time) in enumerate(zip(trial.words, trial.times, strict=True)):
        if maze:
            time, mark = time if all(trial.choices[:i]) else "None", "yes" if all(trial.choices[: i + 1]) else "no"
            yield "Maze", MAZE, [i, word, "sigh" if i else "x-x-x", i % 2, mark, time, trial.sentence]
        else:
            yield "DashedSentence", DASHED, [i + 1, word, time, False, trial.sentence]
    if trial.answer is not None:
        yield "Question", QUESTION, ["Was it, really?", "Yes", trial.answer, 1500]


def ibex_submission(trials, maze=False):
    for field, value in (("name", NAME), ("mail", MAIL)):
        yield [*COMMON, "Field name", "Field value"], ["Form", 1, 0, "intro", "NULL", field, value]
    for trial in trials:
        for controller, names, values in controller_rows(trial, maze):
            yield (
                [*COMMON, *names],
                [controller, trial.place, int(controller == "Question"), trial.label, "NULL", *values],
            )


def pcibex_submission(trials, layout="controller"):
    """`layout` is controller, maze, selector or keys."""
    clock = 1_600_000_000_000

    def row(trial, element, own=()):
        logged = {"id": WORKER, "who": NAME if trial and trial.kind != "practice" else "nobody"}
        logged |= {"item": trial.item, "condition": trial.condition or "NULL"} if trial else {}
        common = ["PennController", trial.place if trial else 1, 0, trial.kind if trial else "intro", "NULL"]
        names = [*COMMON, *PENN, *logged, *dict(own), "Comments"]
        return names, [*common, *element, clock, *logged.values(), *dict(own).values(), "NULL"]

    yield row(None, ["TextInput", "mail", "Final", MAIL])
    yield row(None, ["Scale", "vision", "Choice", "corrected to normal"])
    for trial in trials:
        yield row(trial, ["PennController", 3, "_Trial_", "Start"])
        if layout == "keys":
            clock += 900
            yield row(trial, ["Key", f"{trial.item}-start", "PressedKey", " "])
            for i, (word, time) in enumerate(zip(trial.words, trial.times, strict=True)):
                clock += time
                yield row(trial, ["Key", f"{i}-{word}", "PressedKey", " "])
        for name, names, values in controller_rows(trial, layout == "maze"):
            if name == "Question" and layout == "selector":
                yield row(trial, ["Selector", "answer", "Selection", "answer_correct" if trial.answer else "foil"])
            elif name == "Question" or layout != "keys":
                yield row(trial, [f"Controller-{name}", name, *values[:2]], list(zip(names, values, strict=True))[2:])
        yield row(trial, ["PennController", 3, "_Trial_", "End"])


def results(submissions, comments="changes"):
    """`comments` names the columns: those that changes, the whole, in groups of two, on each line, or none."""
    lines = []
    for number, submission in enumerate(submissions):
        lines += ["#", "# Results on Monday.", f"# USER AGENT: {WORKER}", "#"] if comments != "none" else []
        rows = [(["Time results were received", "MD5 hash", *names], values) for names, values in submission]
        before = []
        for i, (names, values) in enumerate(rows):
            if comments == "groups" and i % 2 == 0 and [one for one, _ in rows[i : i + 2]] != before:
                before = [one for one, _ in rows[i : i + 2]]
                lines += ["# The lines below this comment are in groups of 2.", "#"]
                for line, own in enumerate(before, 1):
                    lines += [f"# Line {line}:", *(f"#     Col. {j}: {name}." for j, name in enumerate(own, 1))]
            elif comments == "line":
                lines.append("# ...First 7... " + " -- ".join(f"[{j}] {one}" for j, one in enumerate(names[7:], 8)))
            elif comments in ("whole", "changes") and names != before:
                same = next((j for j, pair in enumerate(zip(names, before, strict=False)) if len(set(pair)) > 1), 0)
                same = same if comments == "changes" else 0
                lines += [] if same else ["# Columns below this comment are as follows:"]
                lines += [f"# {j}. {name}." for j, name in enumerate(names[same:], same + 1)]
                before = names
            # A laboratory has one address.
            lines.append(",".join(map(escaped, [1_600_000_000 + number, ADDRESS, *values])))
    return "\n".join(lines) + "\n"


def ibex(people, comments="whole", maze=False):
    return results([ibex_submission(trials, maze) for trials in people], comments)


def pcibex(people, layout="controller", comments="changes"):
    return results([pcibex_submission(trials, layout) for trials in people], comments)


def ibex_raw(people, maze=False):
    lines = []
    for trials in people:
        rows = list(ibex_submission(trials, maze))
        header = list(dict.fromkeys(name for names, _ in rows for name in names))
        cells = [
            [
                [header.index(name), escaped(cell) if isinstance(cell, str) else cell]
                for name, cell in zip(*row, strict=True)
            ]
            for row in rows
        ]
        lines += ["#", "# Results on Monday.", json.dumps([False, 1, header, cells, ADDRESS, True], separators=",:")]
    return "\n".join(lines) + "\n"


# The others


def linger(people, first=1):
    lines = []
    for person, trials in enumerate(people, first):
        for trial in trials:
            start = f"{person} {trial.kind} {trial.item} {trial.condition or '-'}"
            for i, (word, time) in enumerate(zip(trial.words, trial.times, strict=True)):
                region = {2: "verb", 3: "after", 4: "after"}.get(i, "-") if trial.condition else "-"
                lines.append(f"{start} {i} {word.replace(' ', '_')} {region} {time}")
            lines += [] if trial.answer is None else [f"{start} ? Y {trial.answer} 1500"]
    return "\n".join(lines) + "\n"


def as_csv(records, spell=str):
    names = list(dict.fromkeys(name for record in records for name in record))
    writer = csv.DictWriter(text := io.StringIO(), names, lineterminator="\n")
    writer.writeheader()
    for record in records:
        writer.writerow({name: spell(cell) if isinstance(cell, list) else cell for name, cell in record.items()})
    return text.getvalue()


def jspsych_screens(trial, plugin):
    """The first press of a self-paced trial uncovers its first word."""
    words, times = trial.words, trial.times
    foils = ["x-x-x", *["sigh"] * (len(words) - 1)]
    if plugin == "self-paced-reading":
        return [{"spr_words": [None, *words], "spr_rts": [900, *times], "spr_sentence": trial.sentence}]
    if plugin == "self-paced-reading-1":
        pairs = enumerate(zip([None, *words], [900, *times], strict=True))
        return [
            {"rt_word": time, "word": word, "word_number": i, "sentence": trial.sentence} for i, (word, time) in pairs
        ]
    if plugin == "spr":
        events = [{"rt": time, "segment": word} for word, time in zip(["___", *words], [900, *times], strict=True)]
        return [{"stimulus": words, "mode": 1, "results": events}]
    if plugin == "maze":
        totals = [time + 700 * (1 - choice) for time, choice in zip(times, trial.choices, strict=True)]
        return [{"words": words, "distractors": foils, "correct": trial.choices, "rt": times, "cumrt": totals}]
    if plugin == "maze-events":
        rows = zip(trial.choices, foils, times, words, strict=True)
        events = [{"correct": bool(mark), "foil": foil, "rt": time, "word": word} for mark, foil, time, word in rows]
        return [{"sentence": trial.sentence, "events": events}]
    pairs = zip(words, times, strict=True)
    return [{"task": "reading", "stimulus": f"<p>{word}</p>", "rt": time, "response": " "} for word, time in pairs]


def jspsych_records(people, plugin):
    records = []
    for person, trials in enumerate(people):
        screens = [{"trial_type": "survey-text", "rt": 8000, "response": json.dumps({"name": NAME, "mail": MAIL})}]
        for trial in trials:
            design = {"type": trial.kind, "item": trial.item, "condition": trial.condition}
            screens.append({"trial_type": "html-keyboard-response", "stimulus": "+", "rt": 700})
            screens += [{"trial_type": plugin, **design, **screen} for screen in jspsych_screens(trial, plugin)]
            if trial.answer is not None:
                screens.append({"trial_type": "html-button-response", "stimulus": "So?", "correct": bool(trial.answer)})
        about = {"prolific_pid": f"{WORKER}{person}", "full_name": NAME}
        records += [screen | {"trial_index": i} | about for i, screen in enumerate(screens)]
    return records


def jspsych(people, plugin="self-paced-reading", saved="csv"):
    records = jspsych_records(people, plugin)
    return json.dumps(records) if saved == "json" else as_csv(records, repr if plugin == "maze" else json.dumps)


def psychopy(people, layout="rows"):
    """`layout` is rows (a loop over words), lists (a keyboard that stores all keys), or masked (with a first press)."""
    records = []
    for person, trials in enumerate(people, 1):
        about = {"participant": f"{person}", "name": NAME, "mail": MAIL, "expName": "spr", "psychopyVersion": "2024.2"}
        records.append({"welcome.rt": 4.2} | about)
        for number, trial in enumerate(trials):
            outer = {"sentence": trial.sentence, "item": trial.item, "condition": trial.condition}
            outer |= {"kind": trial.kind, "trials.thisN": number} | about
            question = {} if trial.answer is None else {"question.corr": trial.answer, "question.rt": 1.5}
            if layout == "rows":
                for i, (word, time) in enumerate(zip(trial.words, trial.times, strict=True)):
                    records.append({"word": word, "words.thisN": i, "space.rt": time / 1000} | outer)
                records.append(outer | question)
            else:
                times = [900, *trial.times] if layout == "masked" else trial.times
                records.append({"space.rt": [time / 1000 for time in accumulate(times)]} | outer | question)
    return as_csv(records)


def dmdx(people):
    """An item's number is its place in the script. A wrong choice ends the sentence."""
    lines = ["", f"Subjects incorporated to date: {len(people) + 2:03}", "Data file started on machine LAB"]
    for person, trials in enumerate(people, 1):
        lines += ["", "*" * 70, f"Subject {person}, 01/01/2020 on LAB, refresh 9.99ms, ID {NAME}", "  Item       RT"]
        for trial in trials:
            for i, time in enumerate(trial.times):
                if all(trial.choices[:i]):
                    lines.append(f"{trial.place * 1000 + i:6} {time if trial.choices[i] else -time:9.2f}")
            lines.append("!    moved into video memory 1 tick late")
    return "\n".join(lines) + "\n"


def motr(trials):
    """One reader's file. A word with a wrong choice stands for one that was skipped."""
    records = []
    for trial in trials:
        for i, (word, time, is_read) in enumerate(zip(trial.words, trial.times, trial.choices, strict=True)):
            design = {"item_id": trial.place // 2, "cond_id": trial.condition or 0, "type": trial.kind}
            times = dict.fromkeys(["first_duration", "gaze_duration", "right_bounded_rt"], time * is_read)
            times |= {"total_duration": time, "go_past_time": (time + 100 * (i == 2)) * is_read}
            events = {"FPFix": is_read, "FPReg": (i == 2) * is_read, "RegIn_incl": 1 - is_read}
            answer = {"response_chosen": NAME, "correctness": 99 if trial.answer is None else trial.answer}
            records.append(design | {"word_nr": i, "word": word} | answer | times | events)
    return as_csv(records)


def rows_used(folder, regions=None, measure="reading_time", **corpus):
    """The analysis of a study with this corpus and no exclusions of its own."""
    baseline = {
        "baseline": "1 + (1 | participant)",
        "measures": [measure],
        "transform": "none",
        "add_intercepts": False,
        "item_slopes": False,
    }
    study = {
        "format": 2,
        "output": folder / "out",
        "corpora": {"lab": ({} if "name" in corpus else {"language": "en"}) | corpus},
        "regions": {"own": regions or {"kind": "word"}},
        "analysis": baseline,
    }
    (analysis,) = wordcost.run(study, report=False).analyses
    return analysis
