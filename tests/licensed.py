"""Files in the formats of the two licensed corpora, made from the demo's texts and simulated readers."""

import re
from xml.sax.saxutils import escape

import numpy as np
import pandas as pd
from helpers import MATERIAL

import wordcost
from wordcost.core.text import bare

HEADER = "WORD TEXT LINE OLEN WLEN XPOS WNUM FDUR OBLP WDLP {} TXFR"
COMPOUNDS = {("tout", "le", "monde"): "PRO", ("beaucoup", "de"): "D", ("au", "bord", "de"): "P"}
CONTRACTIONS = ("du", "au", "aux")


def dundee_layout(text):
    """Lines of at most 80 characters, three to a screen."""
    rows, line, column = [], 0, 0
    for position, word in enumerate(text.split(), 1):
        if column + len(word) > 80:
            line, column = line + 1, 0
        rows.append((word, line // 3 + 1, line % 3 + 1, column, position))
        column += len(word) + 1
    table = pd.DataFrame(rows, columns=["word", "screen", "line", "column", "position"])
    return table.assign(
        in_line=table.groupby(["screen", "line"]).cumcount() + 1, on_screen=table.groupby("screen").cumcount() + 1
    )


def dundee_events(words, random):
    """Rows of an event file. A first fixation lasts 6 ms more for each character."""
    events, speed = [], random.normal(0, 15)
    for word in words.itertuples():
        if random.random() < 0.8 / len(word.word):
            continue
        regression = word.on_screen > 2 and random.random() < 0.1
        for seen in [word, *([next(words[word.Index - 2 :].itertuples())] if regression else [])]:
            length, landing = len(seen.word), random.integers(len(seen.word) + 1)
            duration = max(round(random.normal(190 + speed + 6 * length, 30)), 40)
            place = [seen.screen, seen.line, length, len(bare(seen.word)), seen.column + landing, seen.position]
            events.append([seen.word, *place, duration, landing, landing, -99, 1])
        if random.random() < 0.03:
            events.append(
                [
                    random.choice(["*Blink", "*Off-screen"]),
                    word.screen,
                    -99,
                    -99,
                    -99,
                    -99,
                    word.position,
                    90,
                    -99,
                    -99,
                    -99,
                    -99,
                ]
            )
    return events


def with_awkward_words(text):
    return text.replace("Nora", "Zoé").replace("Nobody", "None")


def write_dundee(folder, n_readers=6):
    """Returns the total time of each reader and word."""
    random, totals = np.random.default_rng(0), {}
    passages = with_awkward_words((MATERIAL / "texts-en.txt").read_text("utf-8")).split("\n\n")
    (folder / "words").mkdir(parents=True)

    def write(path, rows):
        path.write_bytes("".join("  ".join(map(str, row)) + "\r\n" for row in rows).encode("cp437"))

    for number in (1, 2):
        words = dundee_layout(" ".join(passages[number - 1 :: 2]))
        rows = [
            (
                w.word,
                number,
                w.screen,
                w.line,
                w.in_line,
                w.on_screen,
                w.column,
                len(w.word),
                len(bare(w.word)),
                0,
                0,
                0,
                w.position,
                1,
            )
            for w in words.itertuples()
        ]
        write(folder / "words" / f"TX{number:02}WRDP.DAT", rows)
        for reader in "abcdefghij"[:n_readers]:
            events = dundee_events(words, random)
            write(folder / f"s{reader}{number:02}ma1p.dat", [[HEADER.format("LAUN")], *events])
            numbered = [[*event[:10], serial, 1] for serial, event in enumerate(events, 1) if event[0][0] != "*"]
            unread = [
                [w.word, -99, 0, 0, 0, 0, w.position, 0, 0, 0, 0, 0]
                for w in words.itertuples()
                if all(e[6] != w.position for e in numbered)
            ]
            write(
                folder / f"s{reader}{number:02}ma2p.dat",
                [[HEADER.format("FXNO")], *sorted(numbered + unread, key=lambda e: e[6])],
            )
            for event in numbered:
                key = (f"s{reader}", f"{number:02}", event[6])
                totals[key] = totals.get(key, 0) + event[7]
    return totals


def french_units(sentence):
    """Tags and tokens, with compounds together. The tags are crude: only their structure matters here."""
    tokens = re.findall(r"\w+'|\w+|[^\w\s]", re.sub("[«»]", '"', sentence))
    while tokens:
        found = next((parts for parts in COMPOUNDS if tuple(map(str.lower, tokens[: len(parts)])) == parts), None)
        taken, tokens = tokens[: len(found or "x")], tokens[len(found or "x") :]
        word = taken[0].lower()
        yield (
            COMPOUNDS.get(found)
            or ("P" if word in CONTRACTIONS else "D" if word in ("le", "la", "l'") else "N" if bare(word) else "PONCT"),
            taken,
        )


def as_xml(number, sentence):
    parts = []
    for tag, tokens in french_units(sentence):
        inner = escape(tokens[0]) if len(tokens) == 1 else "".join(f'<w catint="X">{token}</w>' for token in tokens)
        parts.append(f'<w cat="{tag}">{inner}</w>' + '<w cat="D"/>' * (len(tokens) == 1 and tag == "P"))
    return f'<SENT nb="{number}">\n<NP fct="SUJ">{parts[0]}</NP><VN/>\n{"".join(parts[1:])}\n</SENT>'


def as_brackets(sentence):
    parts = [
        f"(MW{tag} {' '.join(f'(X {token})' for token in tokens)})"
        if len(tokens) > 1
        else f"({'P+D' if tag == 'P' else tag} {tokens[0]})"
        for tag, tokens in french_units(sentence)
    ]
    return f"(ROOT (SENT (NP-SUJ {parts[0]})\n  {' '.join(parts[1:])}))"


def write_french_treebank(folder, *, xml=True, n_readers=8):
    """The trees are in another order than the texts, and among others that nobody read."""
    random, words = np.random.default_rng(0), wordcost.read_words(MATERIAL / "texts-fr.txt", language="fr")
    sentences = [
        *words.groupby(["text_id", "sentence"])["word"].agg(" ".join).str.replace("’", "'")[::-1],
        "Le facteur dort.",
    ]
    (folder / "trees").mkdir(parents=True)
    if xml:
        body = "\n".join(as_xml(number, sentence) for number, sentence in enumerate(sentences, 1))
        (folder / "trees/a.cat.xml").write_bytes(
            f'<?xml version="1.0" encoding="ISO-8859-1"?>\n<text>\n{body}\n</text>'.encode("latin-1")
        )
    else:
        (folder / "trees/a.mrg").write_text("\n".join(map(as_brackets, sentences)), "utf-8")
    tables = []
    for reader in range(n_readers):
        first = random.normal(200 + random.normal(0, 20) + 6 * words["word"].str.len(), 30).round(1) * (
            random.random(len(words)) > 0.2
        )
        table = {
            "sujet": reader,
            "texte": words["text_id"],
            "rang": words["position"],
            "mot": words["word"].str.replace("'", "’"),
        }
        tables.append(
            pd.DataFrame(
                table | {"premier_passage": first, "temps_total": first + 150 * (random.random(len(words)) < 0.2)}
            )
        )
    pd.concat(tables).to_csv(folder / "reading-times.csv", sep=";", decimal=",", index=False)
    (folder / "training.txt").write_bytes((MATERIAL / "training-fr.txt").read_bytes())
