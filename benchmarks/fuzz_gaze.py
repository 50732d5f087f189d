"""The fuzz target for eye trackers' files: ASC, interest areas, DA1, regions, and tables of pixels."""

BUILDER = """** CONVERTED FROM 1.edf
MSG\t90 TRIALID 0
START\t95 \tLEFT\tRIGHT\tSAMPLES\tEVENTS
MSG\t100 -4 SENTENCE
MSG\t100 -3 !V IAREA FILE ../aoi/a.ias
101\t 20.0\t 20.0\t 900.0\t...
EFIX R   96\t300\t205\t  20.5\t  21.0\t 900
EFIX L   96\t300\t205\t  22.5\t  21.0\t 900
EBLINK R 310\t340\t31
EFIX R   350\t560\t211\t  90.0\t  24.0\t 900
EFIX R   600\t800\t201\t  15.0\t  66.0\t 900
MSG\t790 0 DONE
END\t810
MSG\t820 !V TRIAL_VAR item 4
MSG\t821 !V TRIAL_VAR condition a
MSG\t822 !V TRIAL_VAR accuracy 1
MSG\t823 TRIAL_RESULT 0
MSG\t900 TRIALID 1
MSG\t901 SENTENCE
MSG\t902 !V IAREA RECTANGLE 1 0 0 50 40 Yes.
EFIX R   910\t1100\t191\t  20.5\t  21.0\t 900
MSG\t1101 DONE
"""
AREAS = "0 RECTANGLE\t1\t-5\t0\t50\t40\tThe\n0 RECTANGLE\t2\t50\t0\t120\t40\tferry\nRECTANGLE 3 0 40 60 80 left.\n"
EYETRACK = """MSG\t1 TRIALID E1I2D0
MSG\t2 REGION CHAR 0 1 I 0 0 10 40
MSG\t3 REGION CHAR 1 1   10 0 20 40
MSG\t4 REGION CHAR 2 1 a 20 0 30 40
MSG\t5 REGION CHAR 3 1 m 30 0 40 40
MSG\t6 REGION CHAR 4 1 2 0 40 10 80
MSG\t10 SYNCTIME
EFIX R   12\t200\t189\t  5.0\t  21.0\t 900
EFIX R   220\t400\t181\t  33.0\t  25.0\t 900
MSG\t410 ENDBUTTON 7
MSG\t500 TRIALID E100I2D1
MSG\t501 QUESTION_ANSWER 6
MSG\t900 TRIAL_RESULT 6
"""
BOXES = "text_id,position,word,left,top,right,bottom\n0,1,The,0,0,50,40\n0,2,ferry,50,0,120,40\n0,3,left.,0,40,60,80\n"
PIXELS = "participant,text_id,x,y,duration\np,0,20,25,200\np,0,90,30,210\np,0,15,75,190\n"
DA1 = "1 1 2 900 7 0 0 4 -1 -1 0 90 1 0 100 300 6 0 320 500 2 1 520 800\n2 2 3 400 7 0 0 1 4 0 10 300\n"
REGIONS = ("2 1 2 0 3 9\n3 2 3 0 3 9 12\n", "1 2 3 0 0 3 0 5 1\n2 3 3 0 0 3 0 9 0\n", "2 1 0 2 0 3 9\n2 1 1 1 0 5\n")
TEXTS = "item,condition,text\n2,1,The/ ferry\\nleft.\n"


def raw_gaze():
    from fuzz_targets import case

    from wordcost.corpora.raw.reading import read_raw
    from wordcost.corpora.registry import READERS, load_corpus
    from wordcost.gaze.lines.assigning import assign_table
    from wordcost.gaze.lines.reading import read_pixels
    from wordcost.gaze.readings import measures

    for name in ("asc", "da1"):  # The registry imports a reader when it is first asked for.
        assert READERS[name]

    def measured(name, path, *, assign_lines=None, **keys):
        measures(load_corpus(name, path=path, language="en", **keys), assign_lines=assign_lines)

    def lines(path, areas):
        assign_table(*read_pixels(path, {"areas": areas})[1:], discard=True)

    marked = "text_id,item,condition,text\n1,1,a,The ferry / left.\n"
    return [
        case(lambda path, _: measured("asc", path, onset="SENTENCE", offset="DONE"), t_asc=BUILDER, a_ias=AREAS),
        case(lambda _, path: measured("asc", path, assign_lines=True), a_ias=AREAS, t_asc=BUILDER),
        case(lambda path, _: read_raw(path, format="asc"), t_asc=BUILDER, a_ias=AREAS),
        case(lambda path: measured("asc", path, assign_lines=True), t_asc=EYETRACK),
        case(lambda areas, path: measured("asc", path, areas=areas), b_csv=BOXES, t_asc=BUILDER),
        case(
            lambda texts, path, _: measured("asc", path, texts=texts, region_mark="/"),
            m_csv=marked,
            t_asc=BUILDER,
            a_ias=AREAS,
        ),
        *(case(lambda areas, path: measured("da1", path, areas=areas), r_cnt=one, t_da1=DA1) for one in REGIONS),
        case(lambda path, areas: measured("da1", path, areas=areas), t_da1=DA1, r_cnt=REGIONS[2]),
        case(lambda texts, path: measured("da1", path, texts=texts, region_mark="/"), m_csv=TEXTS, t_da1=DA1),
        case(
            lambda areas, texts, path: measured("da1", path, areas=areas, texts=texts),
            r_cnt=REGIONS[2],
            m_csv=TEXTS.replace("/", ""),
            t_da1=DA1,
        ),
        case(lines, f_csv=PIXELS, b_csv=BOXES),
    ]
