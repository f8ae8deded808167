from ringside.local.tables import table_lines


def test_columns_line_up_whatever_the_script_of_a_name():
    lines = table_lines(["Bot", "Won"], [["囲碁囲", "7"], ["Zoe\u0308", "1,200"]], words=["Bot"])

    assert lines == ["Bot       Won", "囲碁囲      7", "Zoe\u0308     1,200"]
