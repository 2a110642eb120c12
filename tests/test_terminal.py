from mekatwin.terminal import table


def test_headings_stack_and_numbers_align_to_the_right():
    assert table(["Method", "Log\nloss"], [["br", 0.52], ["mlknn", 0.4]]).splitlines() == [
        "         Log",
        "Method  loss",
        "------------",
        "br      0.52",
        "mlknn    0.4",
    ]
    assert table(["a", "b", "c"], [["x", "long", 10]], left=2, rule=False) == "a  b      c\nx  long  10"
    assert table(["a", "b"], []) == "a  b\n----"


def test_users_text_stays_text():
    rows = [["[red]a[/red]", 1], ["b\n\x1b[2J\u202ec", 2], ["森林", 3]]
    assert table(["", "n"], rows, rule=False).splitlines()[1:] == [
        "[red]a[/red]  1",
        "b [2J c       2",
        "森林          3",
    ]


def test_a_long_name_gets_a_line_to_itself_only_where_that_makes_the_table_fit():
    name = "x" * 78
    assert table(["Name", "n"], [["br", 1], [name, 2]], rule=False) == f"Name  n\nbr    1\n{name}\n      2"
    assert len(table(["Name", "n" * 80], [["binary relevance", 1]]).splitlines()) == 3
