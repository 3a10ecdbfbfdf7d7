from migrator.changes.findings import Rule
from migrator.changes.patch import Patch, keep, original_offset

RULE = Rule("a-rule", why="Because.")


def patched(text, *edits):
    patch = Patch(text)
    for edit in edits:
        patch.edit(RULE, *edit)
    return patch


def test_an_inner_edit_shows_wherever_the_outer_one_keeps_it():
    patch = patched("f(a, b)", (0, 7, f"g({keep(5, 6)}, {keep(2, 3)}, {keep(2, 3)})"), (2, 3, "A"))
    assert patch.result() == "g(b, A, A)"


def test_edits_of_one_span_wrap_each_other_in_order():
    patch = patched("x", (0, 1, f"round({keep(0, 1)})"), (0, 1, f"t.{keep(0, 1)}"))
    assert patch.result() == "round(t.x)"
    assert not patch.notes


def test_overlapping_edits_are_reported_and_the_first_is_made():
    patch = patched("abcd", (0, 3, "X"), (2, 4, "Y"))
    assert patch.result() == "Xd"
    assert [(note.rule, note.level) for note in patch.notes] == [("clashing-edits", "manual")]


def test_new_lines_follow_the_file():
    assert patched("a\r\nb\r\n", (0, 1, "x\ny")).result() == "x\r\ny\r\nb\r\n"


def test_offsets_map_back_through_edits():
    flat = patched("one two three", (4, 7, "2")).flat()
    assert [original_offset(flat, offset) for offset in (1, 4, 6)] == [1, 4, 8]


def test_findings_count_lines_and_columns_from_one():
    patch = Patch("a\r\n  é b\r\n")
    patch.note(RULE, 7, "review")
    (finding,) = patch.findings("m.sql")
    assert (finding.line, finding.column, finding.source) == (2, 5, "  é b")
