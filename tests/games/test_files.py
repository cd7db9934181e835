import contextlib
import csv
import datetime
import io

import numpy as np
import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

import gym_matrixgames as mg
from gym_matrixgames.games.matrix import game_data

SQUARE, DECIMALS, DILEMMA = (
    [[1, -2], [3, 4]],
    [[0.5, 1.25], [-1, 2.5]],
    [[[3, 3], [0, 5]], [[5, 0], [1, 1]]],
)
NFG = 'NFG 1 R "a \\"game\\"" { "A" "B" } '
reusing_a_file = settings(
    suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=200
)
shapes = array_shapes(min_dims=2, max_dims=2, min_side=2, max_side=4)


@pytest.fixture
def load(tmp_path):
    def load(content, name="game.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return mg.load_game(tmp_path / name, **options)

    return load


def workbook(*sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("content", "expected"),
    [
        *(
            (text, SQUARE)
            for text in [
                "1,-2\n3,4",
                " 1  -2\r 3   4\r",
                "1\t−2\n3\t+4\n",
                "1;–2;\n3;4;\n",
                "sep=;\n1;-2\n3;4",
                "# note\n1,-2\n3,4\n\nSource: me",
                ",L,R\n\nU,1,-2\n\nD,3,4",
                ",0,1\n0,1,-2\n1,3,4",
                ",10,20\n10,1,-2\n20,3,4",
                "id,A,B\n1,1,-2\n2,3,4",
                '"A","B"\n"1",1,-2\n"2",3,4',
                "A,B\n1,-2\n3,4",
                "Table 1\n1,-2\n3,4",
                "Table 1: my game\n1 -2\n3 4",
                "Year,2024\n,L,R\nU,1,-2\nD,3,4",
                ",,Them,\n,,L,R\nUs,U,1,-2\n,D,3,4",
                "      L  R\ngo up 1 -2\ngo down 3 4",
                "   0  1\n0  1 -2\n1  3  4",
                "| | L | R |\n|---|---|---|\n| U | 1 | -2 |\n| D | 3 | 4 |",
                "Move,L,R\n<b>U</b>,1,-2\nD,3,4",
                "r\\c,1,2\nU,1,-2\nD,3,4",
                "$1,-$2\n$3,$4",
                "[[1, -2], [3, 4]]",
                '{"payoffs": [[1, "-4/2"], [3, 4]]}',
                NFG + "{ 2 2 } 1 -1 3 -3 -2 2 4 -4",
            ]
        ),
        *(
            (text, DECIMALS)
            for text in [
                "0,5;1,25\n-1;2,5",
                '"0,5","1,25"\n-1,"2,5"',
                "0,5 1,25\n-1 2,5",
                "1/2,1 1/4\n-1,5/2",
                "½,1¼\n-1,2.5",
                "50%,125%\n-100%,25e-1",
                "0,50\t1,25\n-1,00\t2,50",
            ]
        ),
        *(
            (text, DILEMMA)
            for text in [
                ',C,D\nC,"(3, 3)","(0, 5)"\nD,"(5, 0)","(1, 1)"',
                "(3, 3),(0, 5)\n(5, 0),(1, 1)",
                "(3,3) (0,5)\n(5,0) (1,1)",
                "3, 3;0, 5\n5, 0;1, 1",
                "3, 3  0, 5\n5, 0  1, 1",
                '"3;3","0;5"\n"5;0","1;1"',
                "Pricing,,\n,C,D\nC,3;3,0;5\nD,5;0,1;1",
                "C,3|3,0|5\nD,5|0,1|1",
                "C,D\n3;3,0;5\n5;0,1;1",
                str(DILEMMA),
                NFG
                + '{ { "" "" } { "a" "a" } } "c" '
                + '{ { "" 3, 3 } { "" 5 0 } { "" 0, 5 } { "" 1, 1 } } 1 2 3 4',
            ]
        ),
        ("1.234,5;2\n3;4", [[1234.5, 2], [3, 4]]),
        ('"1,234.5",2\n3,4', [[1234.5, 2], [3, 4]]),
        ("1,5;2,5\n3,5;0,25", [[1.5, 2.5], [3.5, 0.25]]),
        ("1,-1;0,0\n-2,2;3,-3", [[1, 0], [-2, 3]]),
        ("U;1,5;2,5;3\nD;4,5;0,5;6", [[1.5, 2.5, 3], [4.5, 0.5, 6]]),
        ("0,125;0,250\n0,500;0,750", [[0.125, 0.25], [0.5, 0.75]]),
        ("0", [[0]]),
        ("1\n2\n", [[1], [2]]),
        ("A,1,2,3\nB,6,1,2", [[1, 2, 3], [6, 1, 2]]),
        (",2-0,1-1\n2-0,0,1\n1-1,-1,0", [[0, 1], [-1, 0]]),
        (NFG + '{ 1 2 } { { "" 1/2, -0.5 } } 0 1', [[0, 0.5]]),
        (
            workbook(
                [
                    ["Title", datetime.date(2024, 1, 2)],
                    [],
                    [None, "L", "R"],
                    ["U", 1, "−2"],
                    ["D", 3, 4],
                ],
                [["notes"]],
            ),
            SQUARE,
        ),
    ],
    ids=lambda value: "xlsx" if isinstance(value, bytes) else None,
)
def test_files_as_people_save_them(load, content, expected):
    pairs = {"two_matrices": False} if str(content).startswith("[[[") else {}
    game, clean = load(content, **pairs), mg.load_game(expected, two_matrices=False)
    assert game.payoffs.tolist() == clean.payoffs.tolist()
    assert game.opponent_payoffs.tolist() == clean.opponent_payoffs.tolist()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1,2,3\n6,1\n3,5,0", "line 2.*2 payoffs"),
        ("1,,3\n6,1,2", "line 1, column 2.*empty"),
        ("U,1,2,checked\nD,3,4,new", "column 4.*labels first"),
        (",2,3\n6,1,2\n3,5,0", "line 1, column 1.*empty. Write 0.*header=True"),
        ("1,x\n3,4", "line 1, column 2"),
        ("x,2\n3,4", "line 1, column 1"),
        ("Prices,,2026,\nPrice,10,20,30\n10,1,2,3\n20,4,5,6", "a title"),
        ("nan,1\nnan,2", "not a finite"),
        ("1,2\n1e999,4", "not a finite"),
        ("1/0,2\n3,4", "1/0"),
        ("nan,nan\n1,2", "line 1"),
        ("1,2\nnan,nan", "line 2"),
        ("A,1,2\nB,3,4\nC,,", "line 3"),
        ("1,2\na,b\n3,4", "line 2"),
        ("3,3;0,5\n5,0;1,1", "ambiguous"),
        ('"3,3","0,5"\n"5,1","1,1"', "ambiguous"),
        ("1.234;2\n3;4", "ambiguous"),
        ("3;3,0;5\n5;0,1;1", "ambiguous"),
        ("100,100;0,150\n150,0;50,50", "ambiguous"),
        ("120,80;90,150\n75,30;60,110", "ambiguous"),
        ("10,20;30,50\n70,10;20,20", "ambiguous"),
        (workbook([["100,100", "0,150"], ["150,0", "50,50"]]), "ambiguous"),
        ("3,2;1,1\n1,1;2,4", "ambiguous"),
        ("3/3;0/5\n5/1;1/1", "ambiguous"),
        (",C,D\nC,3,3,0,5\nD,5,0,1,1", "two columns"),
        ('"1,234",2\n3,4', "ambiguous"),
        ("0,5;1.5\n2,5;4", "decimal mark"),
        ("(1, 2);3\n4;5", "pairs"),
        ("0,5,1\n2,3", "line 2"),
        ("1;2,5\n3;x,5", "line 2"),
        ("0,1,2\n1,2,3\n6,1,2\n3,5,0", "column numbers"),
        ("a,b,c\n1,5,6\n2,7,8", "row numbers"),
        ("Row 1 5 6\nRow 2 7 8", "Quote"),
        (",L,R\nU,1,2\nD,3,4\nTotal,4,6", "summary"),
        (",A,B,C\nU,1,2\nD,3,4", "headings"),
        ("", "no payoffs"),
        (b"\x89PNG\r\n\x1a\n\x01\x02", "not text"),
        ("[[1, 2], [3]]", "ragged"),
        ("[[1, true]]", r"payoffs\[0\]\[1\]"),
        ('{"payofs": [[1]]}', "Did you mean"),
        ("[[1, 2],", "line 1"),
        ("[" * 100_000, "nested"),
        (NFG + "{ 1 2 } 1 2 3", "end of the file"),
        (NFG + "{ 1 1 }\n1 2 3", "line 2.*nothing after"),
        (NFG + '{ 1 1 } { { "" 1 2 } } 2', "0 to 1"),
        ('NFG 1 R "" { "A" "B" "C" } { 1 1 1 } 1 2 3', "3 players"),
        (NFG + "{ 99999999 2 }", "at most"),
        ("1," * 3000, "at most"),
        (workbook([[1, 2]], [[3, 4]]), "sheets"),
        (workbook([[1, "=A1"]]), "formula"),
        (workbook([[1, datetime.date(2024, 1, 2)]]), "fraction"),
        (b"PK\x03\x04 broken", "workbook"),
    ],
    ids=lambda value: str(value)[:25] if isinstance(value, str) else "bytes",
)
def test_doubt_is_an_error_that_names_the_file_and_the_place(load, content, message):
    with pytest.raises(ValueError, match=f"game.csv.*{message}"):
        load(content)


@pytest.mark.filterwarnings("ignore:.*game.csv")
@pytest.mark.slow
@reusing_a_file
@given(
    arrays(np.int64, shapes, elements=st.integers(-40, 40)),
    st.sampled_from([",", ";", "\t", " ", " | "]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from(["\n", "\r\n", "\r", "\n\n"]),
    st.sets(st.sampled_from(["title", "rows", "columns", "comma", "dash"])),
)
def test_every_way_of_saving_gives_the_same_game(
    load, quarters, separator, encoding, newline, extras
):
    payoffs = quarters / 4
    payoffs[0, 0] = 7
    rows = [
        [f"{cell:g}".replace("-", "–" if "dash" in extras else "-") for cell in row]
        for row in payoffs
    ]
    if "comma" in extras and separator != ",":
        rows = [[cell.replace(".", ",") for cell in row] for row in rows]
    names = [f"ação{letter}" for letter in "abcd"]
    if "rows" in extras:
        rows = [[name, *row] for name, row in zip(names, rows, strict=False)]
    if "columns" in extras:
        rows.insert(0, [""] * ("rows" in extras) + names[: payoffs.shape[1]])
    lines = ["Pênaltis"] * ("title" in extras) + [separator.join(row) for row in rows]
    game = load(newline.join(lines).encode(encoding))
    assert game.payoffs.tolist() == payoffs.tolist()
    assert (game.row_labels[0], game.column_labels[0]) == tuple(
        "açãoa" if side in extras else "0" for side in ("rows", "columns")
    )


@pytest.mark.slow
@reusing_a_file
@given(
    arrays(np.int64, (2, 2, 2), elements=st.sampled_from([-5, 0, 10, 50, 100, 150])),
    st.sampled_from(["{};{}", "{}|{}", "{}, {}", "({},{})", "({}; {})"]),
    st.sampled_from([",", ";", "\t"]),
    st.booleans(),
)
def test_pairs_however_written_are_read_right_or_refused(load, pairs, form, separator, labelled):
    rows = [[form.format(*pair) for pair in row] for row in pairs]
    rows = [["", "L", "R"], ["U", *rows[0]], ["D", *rows[1]]] if labelled else rows
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(rows)
    try:
        game = load(text.getvalue())
    except ValueError as error:
        assert not labelled, error
    else:
        assert np.array_equal(np.dstack([game.payoffs, game.opponent_payoffs]), pairs)


@pytest.mark.slow
@reusing_a_file
@given(
    arrays(float, (2, 3, 2), elements=st.floats(-1e100, 1e100)),
    st.text(st.characters(categories=["L", "P", "S", "Zs"]), min_size=1),
    st.sampled_from(["nfg", "json"]),
)
def test_writing_and_reading_loses_nothing(tmp_path, pairs, label, ending):
    game = mg.Game(pairs[..., 0], pairs[..., 1], name=label, row_labels=[label, "\\"])
    mg.save_game(game, path := tmp_path / f"game.{ending}")
    assert game_data(mg.load_game(path)) == game_data(game)


SAMPLES = [
    b',L,R\nU,"(1, 2)",3/4\nD,-1,5%\n',
    b'{"payoffs": [[1, 2]], "row_labels": ["a"]}',
    (NFG + '{ { "a" } { "b" } } { { "" 1, 2 } } 1').encode(),
    workbook([[1, 2]]),
    b"round,move\n1,2\n",
]


@pytest.mark.slow
@settings(reusing_a_file, max_examples=500)
@given(
    st.sampled_from(SAMPLES),
    st.lists(
        st.tuples(
            st.floats(0, 1),
            st.integers(0, 4),
            st.binary(max_size=2) | st.text(',;"{}[]()\n\t -/.e10', max_size=4).map(str.encode),
        ),
        max_size=4,
    ),
)
def test_damaged_files_give_a_result_or_a_value_error(tmp_path, content, edits):
    for place, length, insert in edits:
        start = int(place * len(content))
        content = content[:start] + insert + content[start + length :]
    (path := tmp_path / "fuzzed").write_bytes(content)
    with contextlib.suppress(ValueError):
        assert np.isfinite(mg.load_game(path).payoffs).all()
    with contextlib.suppress(ValueError):
        assert mg.make_player(f"replay({str(path)!r})").moves
