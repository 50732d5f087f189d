"""Small annotated documents for the tests of pronouns, written for them."""

from helpers import MATERIAL

DEMO = {language: MATERIAL / f"coreference-{language}.conllu" for language in ("en", "fr")}
_SINGULAR = "Number=Sing"


def conllu(*sentences, name="d"):
    """Each word is form/TAG/head/relation, then optionally /brackets and /lemma."""
    lines = [f"# newdoc id = {name}"]
    for sentence in sentences:
        for number, word in enumerate(sentence.split(), 1):
            form, tag, head, relation, entity, lemma, *_ = [*word.split("/"), "", ""]
            features = _SINGULAR if tag in ("NOUN", "PROPN") else "_"
            cells = [number, form, lemma or form, tag, "_", features, head, relation, "_"]
            lines.append("\t".join(map(str, [*cells, f"Entity={entity}" if entity else "_"])))
        lines.append("")
    return "\n".join(lines) + "\n"


def write(folder, text, name="document.conllu"):
    (path := folder / name).write_text(text, "utf-8")
    return path


def because(verb, lemma, pronoun="he", names=("John", "Peter")):
    return conllu(
        f"{names[0]}/PROPN/2/nsubj/(1) {verb}/VERB/0/root//{lemma} {names[1]}/PROPN/2/obj/(2) because/SCONJ/6/mark "
        f"{pronoun}/PRON/6/nsubj/(1) won/VERB/2/advcl//win ./PUNCT/2/punct"
    )


def ancor(turns, units, relations=(), schemas=""):
    """`units` maps an id to its type, gender and definiteness."""
    described = "".join(
        f'<unit id="{key}"><characterisation><type>{kind}</type><featureSet><feature name="GENRE">{gender}</feature>'
        f'<feature name="NB">SG</feature><feature name="DEF">{definite}</feature><feature name="GP">NO</feature>'
        '<feature name="NEW">YES</feature></featureSet></characterisation></unit>'
        for key, (kind, gender, definite) in units.items()
    )
    linked = "".join(
        f"<relation><characterisation><type>{kind}</type></characterisation>"
        f'<positioning><term id="{one}"/><term id="{other}"/></positioning></relation>'
        for kind, one, other in relations
    )
    spoken = "".join(f'<Turn><Sync time="0"/>{turn}</Turn>\n' for turn in turns)
    return (
        f'<?xml version="1.0" encoding="UTF-8"?>\n<ANCOR><Trans><Episode><Section>{spoken}</Section></Episode></Trans>'
        f"<annotations>{described}{linked}{schemas}</annotations></ANCOR>\n"
    )


RECORDING = ancor(
    [
        'voilà <anchor id="a">le vélo de <anchor id="b">ma sœur</anchor></anchor> et <anchor id="p">euh</anchor>',
        '<anchor id="x">il</anchor> pleut mais <anchor id="c">i</anchor> l roule <anchor id="empty"/>',
        '<anchor id="d">elle</anchor> <anchor id="e">l\'</anchor> aime avec <anchor id="f">la selle</anchor>',
    ],
    {
        "a": ("N", "M", "DEF_SPLE"),
        "b": ("N", "F", "DEF_SPLE"),
        "p": ("NULL", "NULL", "NULL"),
        "x": ("PR", "M", "EXPL"),
        **dict.fromkeys(("c", "e", "empty", "unanchored"), ("PR", "M", "DEF_SPLE")),
        "d": ("PR", "F", "DEF_SPLE"),
        "f": ("N", "F", "INDEF"),
    },
    [
        ("ANAPHORE", "c", "a"),
        ("ANAPHORE", "e", "s"),
        ("ANAPHORE", "d", "b"),
        ("ASSOC", "f", "a"),
        ("DIRECTE", "y", "z"),
    ],
    '<schema id="s"><positioning><embedded-unit id="p"/><embedded-unit id="a"/></positioning></schema><schema id="t"/>',
)
