"""Natural Stories' parses, and the coreference of Jaffe, Shain & Schuler (2018), which links single words."""

import re
from dataclasses import replace
from pathlib import Path

from wordcost.annotation.conll import read_conll
from wordcost.annotation.documents import Document, Mention, chains_from_links
from wordcost.core.errors import InputError
from wordcost.files.disk import read_text

_LEAF = re.compile(r"\([^() ]*?(?:-[nm]([0-9]{2})([0-9]{2}))? [^() ]+\)")
_CODE = re.compile(r"TokenId=([0-9]+)\.([0-9]+)\S*")
# Where the parses differ from what readers saw: story, word, and the two spellings.
_AS_DISPLAYED = {("2", "749", "peeked"): "peaked"}
_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "``": "'", "''": "'", "`": "'"}


def read_stories(parses: Path, links: Path) -> list[Document]:
    """The stories. Each word that is linked is a mention of one token; the phrases must be found from the parse."""
    documents = list(read_conll(_as_conllu(read_text(parses)), parses))
    articles = [article.strip().split("\n") for article in read_text(links).split("!ARTICLE")[1:]]
    leaves = [[_LEAF.findall(tree) for tree in article] for article in articles]
    if [list(map(len, story)) for story in leaves] != [[len(s.tokens) for s in one.sentences] for one in documents]:
        cause = f"Its trees do not have the sentences and words of {parses.name}."
        raise InputError(cause, remedy="Use the two published files.", path=links)
    return [_linked(document, story) for document, story in zip(documents, leaves, strict=True)]


def _as_conllu(text: str) -> str:
    """Start a document at each story, and join the tokens of one displayed word."""
    rows = [line.split("\t") for line in text.split("\n")]
    codes = [_CODE.match(row[-1]) for row in rows]
    lines, story = [], None
    for row, code, following in zip(rows, codes, [*codes[1:], None], strict=True):
        if code and len(row) == 10:
            if code[1] != story:
                lines.append(f"# newdoc id = {(story := code[1])}")
            row[1] = _AS_DISPLAYED.get((code[1], code[2], row[1])) or _BRACKETS.get(row[1], row[1])
            row[-1] = "SpaceAfter=No" if following and following.groups() == code.groups() else "_"
        lines.append("\t".join(row))
    return "\n".join(lines)


def _linked(document: Document, leaves: list[list[tuple[str, str]]]) -> Document:
    """A link counts sentences from 0 and words from 1."""
    chains = chains_from_links(
        (f"{number}.{i}", f"{int(sentence)}.{int(word) - 1}")
        for number, tree in enumerate(leaves)
        for i, (sentence, word) in enumerate(tree)
        if sentence
    )
    sentences = []
    for number, sentence in enumerate(document.sentences):
        own = {i: chains.get(f"{number}.{i}") for i in range(len(sentence.tokens))}
        sentences.append(
            replace(sentence, mentions=tuple(Mention(i, i + 1, chain) for i, chain in own.items() if chain))
        )
    return replace(document, sentences=tuple(sentences), has_mentions=True)
