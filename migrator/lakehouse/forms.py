"""Every form of syntax that the check reports, with what it says of each."""

from migrator.lakehouse.problem import Form


def _undocumented(name: str, instead: str = "", *, bigquery: bool = False) -> Form:
    hint = f"; {instead}" if instead else ""
    return Form(name, f"The Lakehouse does not document {name}{hint}.", bigquery)


def _bigquery(name: str, instead: str = "") -> Form:
    return _undocumented(name, instead, bigquery=True)


# Literals and names
HASH_COMMENT = _bigquery("# comments", "write --")
TRIPLE_QUOTES = _bigquery("triple-quoted strings", "use one quote mark and escapes")
BYTES_LITERAL = _bigquery("b'...' literals", "write X'...' in hexadecimal")
RAW_DOUBLE_QUOTES = _undocumented('r"..." literals', "write r'...'")
CODE_ESCAPE = _undocumented(
    r"the escapes \x, \u, \U, \a, \f, \v and octal", "it drops the backslash"
)
HEX_NUMBER = _bigquery("hexadecimal integers", "write the number in decimal")
QUOTED_PATH = _bigquery("backticks around a dotted name", "they quote one part of a name")
HYPHENATED_NAME = _bigquery("hyphens in workspace, schema or table names")
WILDCARD_TABLE = _bigquery("wildcard tables")
PSEUDO_COLUMN = _bigquery("_TABLE_SUFFIX, _PARTITIONTIME or _PARTITIONDATE")
PARAMETER = _bigquery("@parameters or @@variables")

# Types
TYPE_NAME = Form("BigQuery type names", "The Lakehouse has no type named {}.", bigquery=True)
SIZED_STRING = _bigquery("STRING with a length", "leave the length out")
TYPED_LITERAL = _bigquery("literals of this type", "use a cast")
TYPED_CONSTRUCTOR = _bigquery("ARRAY<T>[...] or STRUCT<...>(...)", "use a cast")
FIELD_WITHOUT_COLON = _bigquery("STRUCT<name type>", "write STRUCT<name: type>")
CAST_FORMAT = _bigquery("CAST with FORMAT")

# Expressions
NULL_TREATMENT = _undocumented(
    "IGNORE NULLS or RESPECT NULLS", "first_value, last_value and nth_value take a last true"
)
SUBSCRIPT_KEYWORD = _bigquery("OFFSET() or ORDINAL() in a subscript", "a[i] counts from 0")
IN_UNNEST = _bigquery("UNNEST after IN or LIKE", "use array_contains or exists")
ARRAY_SUBQUERY = _bigquery("ARRAY(SELECT ...)", "use transform and filter")
STRUCT_ALIAS = _undocumented("STRUCT(x AS name)", "use named_struct")
AT_TIME_ZONE = _bigquery("AT TIME ZONE", "use convert_timezone")
SHIFT = _undocumented("the operators << and >>", "use shiftleft and shiftrightunsigned")
COLLATE = _undocumented("COLLATE")
IS_UNKNOWN = _undocumented("IS UNKNOWN", "write IS NULL")
WITH_EXPRESSION = _bigquery("WITH(...) expressions")
TRIM_FROM = _undocumented("trim(... FROM ...) without BOTH", "use btrim, ltrim or rtrim")
EXTRACT_FIELD = _undocumented("this field of EXTRACT")
TRUNC_PART_LAST = _bigquery("date_trunc(value, part)", "write date_trunc('part', value)")
INTERVAL_ARGUMENT = _bigquery("an INTERVAL in date_add or date_sub", "they take a number of days")
TRUNC_UNIT = _undocumented("trunc with this unit", "it takes a year, quarter, month or week")
TWO_DIGIT_YEAR = _undocumented("parsing a two-digit year", "add the century first")
NOT_RE2 = _undocumented("look-around or back-references in a pattern", "its engine is RE2")
AGGREGATE_LIMIT = _bigquery("LIMIT or HAVING inside an aggregate")
AGGREGATE_ORDER = _undocumented(
    "ORDER BY inside this aggregate", "group_concat takes it, and array_agg without DISTINCT"
)
WITHIN_GROUP = _undocumented("WITHIN GROUP after this call")

# Queries
RECURSION = Form("WITH RECURSIVE", "The Lakehouse has no WITH RECURSIVE.")
PIVOT = Form("PIVOT or UNPIVOT", "The Lakehouse has no PIVOT or UNPIVOT.")
JOIN_SUBQUERY = Form(
    "a subquery in a join condition", "The Lakehouse allows no subquery in a join condition."
)
STAR_REPLACE = _bigquery("* REPLACE", "list the columns")
SELECT_AS = _bigquery("SELECT AS STRUCT or SELECT AS VALUE", "use named_struct")
WITH_OFFSET = _bigquery("WITH OFFSET", "use LATERAL VIEW posexplode")
WITH_ORDINALITY = _undocumented("WITH ORDINALITY", "use LATERAL VIEW posexplode")
OUTER_UNNEST = _bigquery("a subquery over UNNEST of an outer column", "use lambdas")
LATERAL = _undocumented("LATERAL without VIEW")
MIXED_GROUPING = _undocumented("ROLLUP, CUBE or GROUPING SETS beside other keys")
LATE_WINDOW = _bigquery("WINDOW after QUALIFY", "put WINDOW first")
BY_NAME = _bigquery("set operations BY NAME or CORRESPONDING", "list the columns in one order")
SAMPLE_PERCENT = _undocumented("PERCENT in TABLESAMPLE", "leave the word out")
SYSTEM_TIME = _bigquery("FOR SYSTEM_TIME AS OF", "write TIMESTAMP AS OF")
PRIVACY_CLAUSE = _bigquery("differential privacy or aggregation threshold clauses")
MATCH_RECOGNIZE = _undocumented("MATCH_RECOGNIZE")
PIPE = _bigquery("pipe syntax")

# Statements
SCRIPTING = _bigquery("scripting: variables, control flow, procedures or transactions")
BIGQUERY_STATEMENT = _bigquery("this BigQuery statement")
MERGE_BY = _undocumented("NOT MATCHED BY SOURCE or BY TARGET")
INSERT_ROW = _bigquery("INSERT ROW", "list the columns")
TEMPORARY = _undocumented("temporary tables or functions")
FUNCTION_FORM = _bigquery("JavaScript or ANY TYPE in a function")
OPTIONS = _bigquery("BigQuery's OPTIONS(...)")
TABLE_LAYOUT = _bigquery(
    "PARTITION BY or CLUSTER BY on a table", "it has PARTITIONED BY and CLUSTERED BY"
)

BIGQUERY_FORMS = frozenset(
    form.name for form in list(globals().values()) if isinstance(form, Form) and form.bigquery
)
