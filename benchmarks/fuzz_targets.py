"""What fuzz.py fuzzes: for each parser, small valid files and the call that reads them.

Each target imports what it needs when it is called, which is when atheris can instrument the imports.
"""

import gzip
import io
import json
import sys
import tarfile
import zipfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from fuzz_gaze import raw_gaze
from fuzz_raw import raw_timed

ROOT = Path(__file__).resolve().parent.parent
MATERIAL = ROOT / "src" / "wordcost" / "demo" / "material"
sys.path.append(str(ROOT / "tests"))

TIMES = """participant,text_id,position,word,reading_time,accuracy,condition
p1,1,1,The,310.5,TRUE,a
p1,1,2,"ferry,",287,TRUE,a
p1,1,3,left.,NA,TRUE,a
p2,1,1,The,0,FALSE,
p2,1,2,"ferry,",402,FALSE,
p2,1,3,left.,350,FALSE,
"""
TEXTS = "text_id,item,condition,text\n1,1,a,The ferry / left.\n"
WORDS = "text_id\tposition\tword\tstart\tline\tscreen\n1\t1\tThe\t0\t1\t1\n1\t2\tferry\t4\t1\t1\n1\t3\t.\t9\t2\t1\n"


class Case(NamedTuple):
    """`read` is given the paths of the `files`, whose contents here are the seed."""

    read: Callable[..., object]
    files: dict[str, bytes]


def case(read, **files):
    """In a file's name, _ stands for a full stop and __ for a hyphen."""
    names = (name.replace("__", "-").replace("_", ".") for name in files)
    contents = (one.encode() if isinstance(one, str) else one for one in files.values())
    return Case(read, dict(zip(names, contents, strict=True)))


def written(files):
    for name, data in files.items():
        Path(name).write_bytes(data)
    return list(map(Path, files))


def material(name, n_parts, separator="\n"):
    return separator.join((MATERIAL / name).read_text("utf-8").split(separator)[:n_parts]) + separator


def saved(write, model):
    """What one of wordcost's writers makes of a model."""
    write(model, path := Path("seed"))
    return path.read_bytes()


def tabs(*rows):
    return "".join(row.replace(" ", "\t") + "\n" for row in rows)


def zipped(members):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def read_every_column(path):
    from wordcost import WordcostError
    from wordcost.files.source import read_source

    source = read_source(path, ["participant", "word", "reading_time"])
    kinds = [source.extra, source.levels, source.keys, source.integers, source.flags, source.labels, source.typed]
    # One kind for each column keeps an execution short. The file's size rotates them.
    for number, name in enumerate(source.cells.columns[:8], path.stat().st_size):
        with suppress(WordcostError):
            kinds[number % len(kinds)](name)


def tables():
    forms = [
        TIMES,
        "sep=;\r\nA title\r\n" + TIMES.replace(",", ";").replace(".5", ",5"),
        '"participant" "word" "reading_time"\n"1" "p1" "\\"Oh" 1.5e2\n"2" NA "no" NA\n',
        tabs("participant word reading_time", 'p1 "Oh 1,234', 'p1 no" 1.5', "participant word reading_time"),
        TIMES.encode("utf-16"),
    ]
    return [case(read_every_column, t_csv=form) for form in forms]


def containers():
    import pandas as pd

    from wordcost.files.archive import read_members
    from wordcost.language.lines import read_lines

    table = pd.read_csv(io.StringIO(TIMES), nrows=2).astype({"condition": "category"}).iloc[:, 3:]
    table.to_excel(workbook := io.BytesIO(), index=False)
    with zipfile.ZipFile(workbook) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    with tarfile.open(fileobj=(tar := io.BytesIO()), mode="w") as archive:
        (member := tarfile.TarInfo("a/b.txt.gz")).size = len(packed := gzip.compress(b"It rained."))
        archive.addfile(member, io.BytesIO(packed))

    def read_sheet(path):
        """Zipped after it is changed, or the archive's checksums would stop nearly every input."""
        path.write_bytes(zipped(parts | {"xl/worksheets/sheet1.xml": path.read_bytes()}))
        read_every_column(path)

    def read_archive(path):
        list(read_members(path, (".txt",)))

    def read_stream(path):
        list(read_lines(path, None, ""))

    return [
        case(read_sheet, t_xlsx=parts["xl/worksheets/sheet1.xml"]),
        case(read_every_column, t_xlsx=workbook.getvalue()),
        case(read_every_column, t_parquet=table.to_parquet()),
        case(read_archive, a_tar=tar.getvalue()[:2048]),
        *(
            case(read, a_bin=data)
            for read in (read_archive, read_stream)
            for data in (zipped({"a.txt": "It rained."}), packed)
        ),
    ]


def words():
    from wordcost import read_words

    return [
        case(read_words, t_txt=material("texts-en.txt", 1)),
        case(lambda path: read_words(path, language="fr"), t_txt=material("texts-fr.txt", 3)),
        case(lambda path: read_words(path, region_mark="/"), t_csv=TEXTS),
        case(read_words, t_tsv=WORDS),
        case(lambda path: read_words(path, language="zh"), t_txt="text_id,position,word\n1,1,猫\n1,2,。\n"),
    ]


def corpora():
    from wordcost import load_corpus, measures

    def reader(format, *keys, **options):
        return lambda *paths: measures(
            load_corpus(format, language="en", **dict(zip(("path", *keys), paths, strict=True)), **options)
        )

    fixations = (
        "participant,text_id,order,position,character,duration,blink\np,1,1,1,0,200,0\np,1,2,2,5,250,1\np,1,3,,,90,0\n"
    )
    trial = "RECORDING_SESSION_LABEL TRIAL_INDEX"
    report = tabs(
        f"{trial} CURRENT_FIX_DURATION CURRENT_FIX_INTEREST_AREA_ID CURRENT_FIX_INTEREST_AREA_LABEL",
        *("p 1 200 2 b", "p 1 90 . .", "p 1 250 1 A"),
    )
    areas = tabs(
        f"{trial} IA_ID IA_LABEL IA_TOP IA_BOTTOM IA_SKIP IA_DWELL_TIME",
        "p 1 1 A 5 9 1 250",
        "p 1 2 b 6 9 0 200",
        "p 1 3 cat. 20 29 1 0",
    )
    popeye = tabs(
        "subid itemid ianum ia firstrun.skip firstrun.dur firstfix.land", "p 1 1 well- 0 200 2", "p 1 2 known. 1 NA NA"
    )
    characters = report.replace("\tb", "\th").replace("\tA", "\tT")
    return [
        case(reader("table"), t_csv=TIMES),
        case(
            reader("table", "texts", "participants"),
            t_csv=TIMES,
            w_txt="The ferry, left.",
            p_csv="participant,age\np1,20\np2,31\n",
        ),
        case(reader("fixations", "texts"), f_csv=fixations, w_tsv=WORDS),
        case(reader("fixations"), f_csv=fixations),
        case(reader("eyelink", "areas"), f_tsv=report, a_tsv=areas),
        case(reader("eyelink", "texts", area_unit="character"), f_tsv=characters, w_tsv=WORDS),
        case(reader("eyelink-areas"), a_tsv=areas.replace("\tb\t", "\tbig\t")),
        case(reader("popeye"), t_tsv=popeye),
    ]


def dundee():
    from licensed import write_dundee

    from wordcost import load_corpus, measures

    write_dundee(folder := Path("seeds"), n_readers=1)
    listed = b"".join((folder / "words" / "TX01WRDP.DAT").read_bytes().splitlines(keepends=True)[:8])

    def events(name):
        header, *rows = (folder / name).read_bytes().splitlines(keepends=True)
        return b"".join([header, *(row for row in rows if int(row.split()[6]) <= 8)])

    def read(*paths):
        (corpus := Path("corpus")).mkdir(exist_ok=True)
        for old in corpus.iterdir():
            old.unlink()
        for path in paths:
            (corpus / path).write_bytes(path.read_bytes())
        measures(load_corpus("dundee", path=corpus))

    return [
        case(read, tx01wrdp_dat=listed, sa01ma1p_dat=events("sa01ma1p.dat")),
        case(read, sa01ma2p_dat=events("sa01ma2p.dat"), tx01wrdp_dat=listed),
    ]


def formulas():
    from helpers import crossed

    from wordcost.models.bayes.priors import check_names, split_priors
    from wordcost.models.fit.rows import require_columns
    from wordcost.models.formula.design import Coder
    from wordcost.models.formula.terms import parse_formula

    table = crossed(n_participants=4, n_items=8)

    def read(path):
        formula = parse_formula(path.read_text("utf-8", "replace"))
        require_columns(table, formula.columns)
        coder = Coder(formula)
        coder.response(table)
        coder.design(table)
        coder.weights(table)

    forms = [
        "log(z + 9) ~ (x + z + f)^2 - x:z + (0 + x || participant) + (1 | text_id/item)",
        'y ~ C(relevel(f, ref = "b"), sum)/x + z %in% factor(kind) - 1',
        "y ~ bs(x, df = 4, degree = 2) + ns(z, 2) + poly(x, 2, raw = TRUE) + scale(z, 1, FALSE)",
        'I(y > 9) ~ I(-x^2/2) * `z` + I(f == "a") + center(abs(x)) + (f | item:participant)',
        "cbind(hit, 1 - hit) ~ s(x, k = 4, by = f) + te(x, z, k = c(3, 3), bs = 'tp') + offset(log(z + 9))",
        "y ~ s(z, bs = 'cr', k = 3, by = x) + s(item, bs = 're') + s(x, participant, bs = 'fs', k = 3)",
    ]
    beside = [
        case(
            lambda path: Coder(parse_formula("y ~ 1").given(None, path.read_text("utf-8", "replace"))), d_txt="~ f * x"
        ),
        case(
            lambda path: check_names(split_priors([path.read_text("utf-8", "replace")]), ["x"]),
            p_txt="x = normal(0, 2e1)",
        ),
    ]
    return [*(case(read, f_txt=form) for form in forms), *beside]


def arpa():
    from wordcost.language.arpa import read_arpa, write_arpa
    from wordcost.language.kneser_ney import estimate_ngram

    sentences = [["The", "ferry", "didn't", "go."]]
    foreign = "\\data\\\nngram 1=4\nngram 2=1\n\n\\1-grams:\n-1 <s> -0.5\n-1 THE -0.2\n-2 N'T\n-3 <unk>\n\n"
    foreign += "\\2-grams:\n-0.5 <s> THE\n\\end\\\n"

    def read(path):
        read_arpa(path, sentences=sentences, language="en").surprisal(sentences, "en")

    return [case(read, m_arpa=saved(write_arpa, estimate_ngram(sentences, "en", 3))), case(read, m_arpa=foreign)]


def vectors():
    from wordcost.language.cooccurrence import estimate_vectors
    from wordcost.language.vectors import read_vectors, write_vectors

    own = saved(write_vectors, estimate_vectors([["The", "ferry", "left", "the", "island."]] * 5, "en", 3))
    return [
        case(lambda path, encoding=encoding: read_vectors(path, {"the", "ferry", "île"}, encoding=encoding), v_vec=form)
        for form, encoding in [
            (own, None),
            ("2 2\nThe 1 -2e-1\nîle .5 0\n", "cp1252"),
            ("the 1 2\nthe end 3 4\n", None),
        ]
    ]


def grammars():
    from wordcost.annotation.trees import parse_brackets
    from wordcost.syntax.estimate import Estimation, estimate_grammar
    from wordcost.syntax.grammar_file import read_grammar, write_grammar

    own = estimate_grammar(parse_brackets((MATERIAL / "trees-en.mrg").read_text("utf-8"), Path())[:1], Estimation())
    bare = """S -> NP VP [1]\nNP --> 'it' [0,5] | NP "\\"" [0.5] # a comment\nVP → 'ran' [1e0]\n"""
    hale = (ROOT / "analyses" / "hale" / "garden-path.pcfg").read_bytes()
    return [case(read_grammar, g_pcfg=form) for form in (saved(write_grammar, own), bare, hale)]


def trees():
    from licensed import as_brackets, as_xml

    from wordcost.annotation.cleaning import clean_tree, displayed_words, language_of
    from wordcost.annotation.treebank import read_treebank

    def read(path):
        sentences = read_treebank(path)
        for sentence in sentences:
            for kept in (False, True):
                if tree := clean_tree(sentence, language_of(sentences), functions=kept, traces=kept):
                    displayed_words(tree)

    french = "Tout le monde va au bord de l'eau du port."
    penn = "( (S (NP-SBJ-1 (-NONE- *T*-2)) (VP (VBD ate) (NP=2 (CD 1\\/2) (-LRB- -LRB-) (POS 's))) (. .)) )\n"
    xml = f'<?xml version="1.0" encoding="UTF-8"?>\n<text>{as_xml(1, french)}</text>'
    return [case(read, t_mrg=form) for form in (penn, as_brackets(french), xml)]


def read_annotated(path, *_):
    from wordcost.annotation.formats import is_annotated, read_documents

    is_annotated(path)
    read_documents([path])


def conll():
    from annotated import because

    old = "#begin document (a); part 000\na 0 0 He PRP (1)\na 0 1 -LSB- X (2|(3\na 0 2 /. . 2)|3)\n\n#end document\n"
    ranges = "# global.Entity = etype-eid\n" + tabs(
        "1-2 du _ _ _ _ _ _ _ _",
        "1 de de ADP _ _ 3 case _ Entity=(place-e1[1/2]",
        "2 le le DET _ _ 3 det _ _",
        "2.1 _ _ _ _ _ _ _ _ Entity=(person-e2)",
        "3 port port NOUN _ Number=Sing 0 root _ Entity=e1[1/2])|SpaceAfter=No",
    )
    stanford = tabs("1 in _ IN IN _ 0 root _ _", "2 town _ NN NN _ 1 pobj _ _", "3 is _ VBZ VBZ _ 2 cop _ _")
    forms = [because("feared", "fear"), material("coreference-fr.conllu", 1, "\n\n"), old, ranges, stanford]
    return [case(read_annotated, d_conllu=form) for form in forms]


def coreference_xml():
    from annotated import RECORDING

    text = '<TEI><s><w xml:id="a"><form>Il</form></w><w xml:id="b"><form>dort</form></w></s></TEI>'
    chains = (
        '<TEI><annotationGrp subtype="MENTION"><span xml:id="m" from="text:a" to="text:b"/></annotationGrp>'
        '<link xml:id="c" target="#m"/></TEI>'
    )
    return [case(read_annotated, d_xml=RECORDING), case(read_annotated, d_xml=text, d__urs_xml=chains)]


def pronoun_tables():
    from wordcost.anaphora.evaluation.challenges import read_snippets
    from wordcost.annotation.stories import read_stories

    gap = tabs("Text Pronoun Pronoun-offset A A-offset A-coref B B-offset B-coref") + "Al met Bo. He left.\t"
    parses = tabs(
        "1 Al _ NNP NNP _ 2 nsubj _ TokenId=1.1",
        "2 hurt _ VBD VBD _ 0 root _ TokenId=1.2",
        "3 himself _ PRP PRP _ 2 dobj _ TokenId=1.3",
    )
    return [
        case(read_snippets, g_tsv=gap + tabs("He 11 Al 0 TRUE Bo 7 FALSE")),
        case(read_snippets, w_tsv="sentid\tsentence\ncook.guest.1.male.txt\tThe cook told the guest that he won.\n"),
        case(read_stories, p_conllx=parses, l_txt="!ARTICLE\n(S (N Al) (V hurt) (N-n0001 himself))\n"),
    ]


def subtitles():
    from wordcost.paraphrase.pairs.selection import read_groups

    srt = "1\n00:00:01,000 --> 00:00:03,500\n<i>The ferry</i> left.\n\n"
    srt += "2\n00:00:04,000 --> 00:00:06,000\n- [bell]\n- It rained.\n"
    vtt = "WEBVTT\n\nNOTE x\n\n00:01.000 --> 00:03.000 line:0\nThe boat<br>left.\n\n"
    vtt += "00:04.000 --> 00:06.000\nleft.\nRain &amp; wind.\n"

    def read(*paths):
        read_groups(paths, "speech", "en")

    return [case(read, a_srt=srt, b_vtt=vtt), case(read, b_vtt=vtt, a_srt=srt)]


def paraphrase_gold():
    from wordcost.paraphrase.pairs.gold import read_gold

    record = {"id": 1, "source": "it left", "target": "it went", "sureAlign": "0-0", "possibleAlign": "1-1"}
    chunks = (
        '<sentence id="1">\n<source>\n1 it :\n2 left :\n</source>\n<translation>\n1 gone :\n</translation>\n'
        "<alignment>\n1 2 <==> 1 // EQUI // 5\n0 <==> 1 // NOALI\n</alignment>\n</sentence>\n"
    )
    table = "pair_id,source,target,sure,possible\n1,it left,it went,0-0,1-1\n"
    forms = [json.dumps([record]), chunks, "0\tit left\tN/A\tit went\tN/A\t1\t1\t0-0\t1-1\n", table]
    return [case(read_gold, g_txt=form) for form in forms]


def paraphrase_tables():
    from wordcost.paraphrase.pairs.gold import read_pairs
    from wordcost.paraphrase.pairs.selection import read_groups
    from wordcost.paraphrase.resources.bitext import read_bitext
    from wordcost.paraphrase.variation.counts import read_counts

    return [
        case(lambda path: read_counts(path, "en"), c_tsv=tabs("phrase wording count language format", "a a 2 en 1")),
        case(lambda path: read_counts(path, "fr"), c_csv="phrase,wording,count\nl'eau,l'eau,3\nl'eau,la mer,1\n"),
        case(lambda path: read_pairs(path, "fr"), p_tsv=material("pairs-fr.tsv", 2)),
        case(
            lambda path: read_groups([path], "event", "en"),
            g_csv="group,date,text\n1,2020-01-02,It left\n1,2020-01-03,It went\n",
        ),
        case(lambda path: read_bitext([path]), b_txt="It left.\tIl est parti.\n"),
        case(lambda path: read_bitext([path]), b_txt="It left\nIl partit\n0-0 1-1\n"),
    ]


def lexicons():
    from wordcost.paraphrase.resources.lexicon import compiled
    from wordcost.paraphrase.resources.lexicon_files import Entries

    def read(path, name):
        (entries := Entries()).read(name, path)
        compiled(entries, "en")

    wordnet = "00000001 06 n 02 ferry 0 ferry_boat(a) 0 001 @ 00000002 n 0000 | a boat\n"
    with tarfile.open(fileobj=(tar := io.BytesIO()), mode="w:xz") as archive:
        (member := tarfile.TarInfo("data.noun")).size = len(wordnet)
        archive.addfile(member, io.BytesIO(wordnet.encode()))
    forms = [
        ("wordnet", wordnet),
        ("wordnet", b"!<arch>\n" + b"data.tar.xz".ljust(60) + tar.getvalue()),
        ("wolf", "00000001-n\tfra:lemma\tl'eau\n"),
        ("thesaurus", "UTF-8\nbac|1\n(Nom)|bateau|navire\n"),
        ("catvar", "sail_V%3#sailor_N%1\n"),
        ("morphynet", tabs("sail sailor V N or suffix")),
        ("ppdb", tabs("boat ship")),
    ]
    return [case(lambda path, name=name: read(path, name), l_txt=form) for name, form in forms]


def settings():
    from wordcost.catalogue.definitions import entries, read_definition
    from wordcost.study.spec.file import load_study

    study = """format = 1
[corpora.lab]
format = "table"
path = "t.csv"
language = "en"
[predictors.own]
kind = "table"
path = "t.csv"
values = ["reading_time"]
[analysis]
baseline = "length + (1 | participant)"
models = { more = "+ sentence_position" }
exclude = { min_duration = 100 }
"""
    return [
        case(lambda path, _: load_study(path), s_toml=study, t_csv=TIMES),
        case(read_definition, d_toml=entries()["ucl"].read_bytes()),
    ]


TARGETS = {
    target.__name__.replace("_", "-"): target
    for target in (
        *(tables, containers, words, corpora, dundee, formulas, arpa, vectors, grammars, trees, conll),
        *(coreference_xml, pronoun_tables, subtitles, paraphrase_gold, paraphrase_tables, lexicons, settings),
        raw_gaze,
        raw_timed,
    )
}
