"""The three things that a test can say about a piece of SQL."""

from migrator.changes.patch import Patch
from migrator.sql.context import Context
from migrator.sql.convert import convert_template


def convert(sql, **context):
    patch = Patch(sql)
    convert_template(patch, Context(**context))
    return patch.result(), [note for note in patch.notes if note.level != "converted"]


def converts(before, after, **context):
    assert convert(before, **context) == (after, [])


def unchanged(sql, **context):
    converts(sql, sql, **context)


def flagged(sql, level, rule, **context):
    """Assert that a rule flags the SQL, and give what it became."""
    result, notes = convert(sql, **context)
    assert (level, rule) in [(note.level, note.rule) for note in notes], notes
    return result
