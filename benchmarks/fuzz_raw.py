"""The fuzz target for the files of self-paced reading, Maze and mouse tracking."""

import io
import pkgutil


def raw_timed():
    import recorded
    from fuzz_targets import case

    from wordcost.corpora.raw.reading import pick_table, raw_reader
    from wordcost.corpora.registry import RAW_FORMATS
    from wordcost.files.export import write_tsv
    from wordcost.files.recognition import raw_format

    for code in RAW_FORMATS.values():  # The registry imports a reader when it is first asked for.
        if ".timed." in code:
            pkgutil.resolve_name(code)

    def reader(format, **keys):
        def read(path):
            raw_format(path)
            opened = raw_reader(path, format, keys)
            # Making the corpus takes most of an execution, so only one input in four goes so far.
            if path.stat().st_size % 4:
                write_tsv(pick_table(opened.tables(), None), io.StringIO())
            else:
                opened.load()

        return read

    def patterned(path):
        keys = {"pattern": path.read_text("utf-8", "replace")}
        raw_reader(path.with_name("t.txt"), "ibex", keys).load()

    def with_texts(path, texts):
        raw_reader(path, "dmdx", {"texts": texts, "region_mark": "/", "wrong_choices": "rest"}).load()

    people = [
        [trial._replace(words=trial.words[:3], times=trial.times[:3], choices=[1, 0, 1], answer=1) for trial in trials]
        for trials in recorded.experiment(n_participants=2, n_items=1)
    ]
    people = [[trial for trial in trials if trial.kind == "exp"] for trials in people]
    pattern, one = "exp{item}_{condition}", people[:1]
    forms = [
        *((reader("ibex", pattern=pattern), recorded.ibex(one, how)) for how in ("whole", "groups", "line")),
        (reader("ibex"), recorded.ibex(people, "none").replace(",", "\t")),
        (reader("ibex", wrong_choices="rest"), recorded.ibex(people, "none", maze=True)),
        (reader("ibex"), recorded.ibex_raw(one)),
        *((reader("pcibex"), recorded.pcibex(one, layout)) for layout in ("controller", "maze", "selector", "keys")),
        (
            reader("pcibex", key_shows=True, right_answer="foil"),
            recorded.pcibex(one, "keys", "none").replace("Yes", "foil"),
        ),
        (reader("linger", experiment="exp"), recorded.linger(people)),
        *(
            (reader("jspsych"), recorded.jspsych(people, plugin, saved))
            for plugin in ("self-paced-reading", "self-paced-reading-1", "spr", "maze", "maze-events")
            for saved in ("csv", "json")
        ),
        (reader("jspsych", columns={"word": "stimulus"}, screens={"task": "reading"}), recorded.jspsych(people, "own")),
        *((reader("psychopy"), recorded.psychopy(people, layout)) for layout in ("rows", "masked")),
        (reader("dmdx"), recorded.dmdx(people)),
        (reader("motr"), recorded.motr(people[0] + people[1])),
    ]
    texts = "text_id,item,condition,text\n12,1,a,The ferry / left.\n13,1,b,The ferry / sank.\n"
    return [
        *(case(read, t_txt=text) for read, text in forms),
        case(with_texts, t_azk=recorded.dmdx(people), w_csv=texts),
        case(lambda path, _: patterned(path), p_txt=pattern, t_txt=recorded.ibex(people, "none")),
    ]
