"""DEMOCRAT's own form: a text in TEI, with its chains in a second file, NAME-urs.xml."""

from pathlib import Path
from xml.etree.ElementTree import Element

from wordcost.annotation.documents import Document, Draft, Mention, Token
from wordcost.core.errors import InputError

_ID = "{http://www.w3.org/XML/1998/namespace}id"


def read_democrat(text: Element, annotation: Element, path: Path) -> Document:
    """A text with its mentions and chains. Its own tags are not read: they have no gender, number or parse."""
    draft = Draft(path.name.split(".")[0])
    firsts = {next(iter(sentence.iterfind(".//{*}w")), None) for sentence in text.iterfind(".//{*}s")}
    places = {}
    for word in text.iterfind(".//{*}w"):
        if word in firsts:
            draft.end_sentence()
        form = word.findtext("{*}form", "").strip() or "_"
        places[word.get(_ID)] = len(draft.tokens)
        draft.tokens.append(Token(form, *draft.write(form)))
    chains = {
        member.removeprefix("#"): link.get(_ID)
        for link in annotation.iterfind(".//{*}link")
        for member in link.get("target", "").split()
    }
    for span in annotation.iterfind(".//{*}annotationGrp[@subtype='MENTION']/{*}span"):
        name = span.get(_ID, "")
        first, last = (places.get(span.get(side, "").removeprefix("text:")) for side in ("from", "to"))
        if first is None or last is None:
            cause = f"The mention {name[:40]} names a word that the text does not have."
            raise InputError(cause, remedy="Give the text and the -urs file of one release.", path=path)
        draft.mentions.append(Mention(min(first, last), max(first, last) + 1, chains.get(name, name)))
    return draft.finish()
