"""Statements that have no counterpart."""

from migrator.sql.query import Statement
from migrator.sql.rule import Answer, manual, rule

_CONTROL = "Move the control flow to Jinja, or to the task or DAG that runs the statements."
_VARIABLE = "Inline the value as a scalar subquery or a CTE, or make it a Jinja variable."
_TRANSACTION = "Each statement commits by itself there: make it one MERGE or INSERT OVERWRITE."
_ACCESS = "Grant the privilege to a Lakehouse role; BigQuery's roles and principals do not exist."
_ADVICE = {
    **dict.fromkeys(
        """BREAK CONTINUE ELSE ELSEIF END EXCEPTION FOR IF LEAVE LOOP REPEAT RETURN UNTIL WHEN
        WHILE""".split(),
        _CONTROL,
    ),
    **dict.fromkeys(("DECLARE", "SET"), _VARIABLE),
    **dict.fromkeys(("COMMIT", "ROLLBACK"), _TRANSACTION),
    **dict.fromkeys(("GRANT", "REVOKE"), _ACCESS),
    "ASSERT": "Make the condition a dbt test.",
    "BEGIN": f"Run the statements one by one. {_TRANSACTION}",
    "CALL": "Move the procedure's statements to a macro or a task.",
    "EXECUTE": "Build the statement in Jinja, and run it with run_query.",
    "EXPORT": "Write the files with COPY INTO VOLUME.",
    "LOAD": "Put the files in a volume, and read them with COPY INTO.",
    "RAISE": "Raise the error from Jinja, or with raise_error in a query.",
}


def command_at(statement: Statement) -> int:
    """Find a statement's first word, past any tags."""
    return statement.query.tokens.words.index(statement.command, statement.first)


@rule(
    "script-statement",
    on="statement",
    why="The Lakehouse has no scripting, procedures or transactions, and other ways to load, "
    "export and grant.",
    examples=["DECLARE since DATE DEFAULT DATE '2024-01-01'", "ASSERT (SELECT 1) = 1"],
)
def script_statement(statement: Statement) -> Answer:
    command = statement.command
    if command not in _ADVICE:
        return None
    words = statement.query.span(command_at(statement), statement.last).words
    is_setting = command == "SET" and words[1] in ("CZ", "QUERY_TAG")
    is_privilege = (
        command in ("GRANT", "REVOKE") and words[1] in ("SELECT", "ALL") and "ROLE" in words
    )
    if is_setting or is_privilege:
        return None
    return manual(
        f"The Lakehouse has no counterpart of this {command} statement.", _ADVICE[command]
    )
