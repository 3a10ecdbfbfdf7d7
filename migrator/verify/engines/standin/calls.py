"""Spells the Lakehouse's scalar and table functions in Spark SQL."""

from migrator.verify.engines.standin.tokens import Token, render, split, words

INTEGERS = ("tinyint", "smallint", "int", "integer", "bigint")
JSON_SCALARS = (
    "string",
    "int",
    "bigint",
    "float",
    "double",
    "boolean",
    "date",
    "timestamp",
    "timestamp_ntz",
)
JSON_ITEMS = "explode(try_variant_get({0}, '$', 'array<%s>'))"
DIFF_UNITS = ("millisecond", "second", "minute", "hour", "day", "week", "month", "year")
# The untouched branch lends its type, and carries the doubles too large for a bigint.
KEEP_TYPE = "if(typeof({0}) = 'double' AND abs({0}) > 1e16, positive({0}), %s({0}))"

# Spark SQL for a Lakehouse call, by "name/number of arguments".
CALLS = {
    "if/2": "if({0}, {1}, NULL)",
    **{f"{name}/1": f"try_cast({{0}} AS {name})" for name in INTEGERS},
    **{f"{name}/1": KEEP_TYPE % name for name in ("floor", "ceil", "ceiling")},
    **{f"{name}/2": f"coalesce({name}({{0}}, {{1}}), {{0}})" for name in ("floor", "ceil")},
    "truncate_presto/2": "coalesce(if(({0}) < 0, ceil({0}, {1}), floor({0}, {1})), {0})",
    **{f"{name}/2": f"{name}({{1}}, {{0}})" for name in ("trim", "ltrim", "rtrim")},
    "char/1": "if(({0}) NOT BETWEEN 0 AND 1114111, '', "
    "decode(unhex(lpad(hex({0}), 8, '0')), 'UTF-32'))",
    "is_utf8/1": "is_valid_utf8({0})",
    "strpos/2": "instr({0}, {1})",
    "strpos/3": "nvl2(instr({0}, {1}), coalesce(get(filter(sequence(1, length({0})), "
    "i_ -> startswith(substr({0}, i_), {1})), ({2}) - 1), 0), NULL)",
    "split_by_string/2": r"split({0}, concat(r'\Q', {1}, r'\E'))",
    **{f"{name}/2": "split({0}, {1})" for name in ("regexp_split_to_array", "split_by_regexp")},
    **{f"sha{bits}/1": f"sha2({{0}}, {bits})" for bits in (224, 256, 384, 512)},
    "to_unix_timestamp_ms/1": "unix_millis(timestamp({0}))",
    "to_unix_timestamp_us/1": "unix_micros(timestamp({0}))",
    "timestamp_ntz/1": "cast({0} AS timestamp_ntz)",
    **{f"{name}/3": "timestamp(dateadd({0}, {1}, {2}))" for name in ("dateadd", "timestampadd")},
    "yearofweek/1": "extract(YEAROFWEEK FROM {0})",
    "dayofweek_iso/1": "extract(DAYOFWEEK_ISO FROM {0})",
    "week/1": "weekofyear({0})",
    "days/1": "bigint(unix_date(date({0})))",
    "add_days/2": "date_add({0}, {1})",
    "sub_days/2": "date_sub({0}, {1})",
    "add_years/2": "add_months({0}, 12 * ({1}))",
    **{f"{unit}s_diff/2": f"timestampdiff({unit}, {{1}}, {{0}})" for unit in DIFF_UNITS},
    "forall/2": "if(size({0}) = 0, NULL, forall({0}, {1}))",
    "sort_array/2": "concat(filter({0}, e_ -> e_ IS NULL), array_compact(sort_array({0}, {1})))",
    "array_sort_reverse/1": "sort_array({0}, false)",
    "array_sort_by_key/2": "transform(array_sort(transform(transform({0}, {1}), "
    "(k_, i_) -> named_struct('k', k_, 'i', i_))), e_ -> get({0}, e_.i))",
    **{f"{name}/1": "try_parse_json({0})" for name in ("parse_json", "json_parse")},
    "to_json/1": "regexp_extract(to_json(array({0})), '(?s)^.(.*).$')",
    "json_valid/1": "nvl2({0}, try_parse_json({0}) IS NOT NULL, NULL)",
    "json_extract/2": "variant_get({0}, {1})",
    **{f"json_extract_{t}/2": f"try_variant_get({{0}}, {{1}}, '{t}')" for t in JSON_SCALARS},
    "json_type/1": "concat('JSON_', decode(left(schema_of_variant({0}), 3), 'VOI', 'NULL', "
    "'BOO', 'BOOLEAN', 'BIG', 'INTEGER', 'DEC', 'DOUBLE', 'DOU', 'DOUBLE', 'STR', 'STRING', "
    "'ARR', 'ARRAY', 'OBJ', 'OBJECT'))",
    "json_length/1": "coalesce(size(try_variant_get({0}, '$', 'array<variant>')), "
    "size(try_variant_get({0}, '$', 'map<string, variant>')), nvl2({0}, 1, NULL))",
    **{f"explode_json_array_{t}/1": JSON_ITEMS % t for t in ("string", "int", "double")},
    "explode_json_array_json/1": JSON_ITEMS % "variant",
}
# Calls with any number of arguments: the whole, and each argument {0} at position {1}.
VARIADIC = {
    "struct": ("named_struct({})", "'col{1}', {0}"),
    "arrays_zip": ("arrays_zip({})", "concat({0})"),
    "convert_timezone": ("timestamp(convert_timezone({}))", "{0}"),
    "format": ("format_string({})", "{0}"),
    "json_object": ("try_parse_json(to_json(named_struct({})))", "{0}"),
}


def spell_call(name: str, inner: list[Token]) -> str | None:
    """Spell a scalar call, or give None when Spark reads it as the Lakehouse does."""
    args, outline = split(inner) if inner else [], words(inner)
    if name in ("cast", "try_cast") and outline.count("as") == 1:
        value, type_ = split(inner, "as")
        if words(type_) in (["varchar", "()"], ["char", "()"]):
            return f"left(string({render(value)}), {render(type_[1].inner)})"
        return f"try_cast({render(inner)})" if "".join(words(type_)) in INTEGERS else None
    if name == "extract" and outline[:2] in (["second", "from"], ["dayofyear", "from"]):
        return f"{outline[0]}({render(inner[2:])})"
    if name in VARIADIC and "as" not in outline and outline[-1:] != ["*"]:
        whole, each = VARIADIC[name]
        return whole.format(", ".join(each.format(render(a), n) for n, a in enumerate(args, 1)))
    template = CALLS.get(f"{name}/{len(args)}")
    return template.format(*map(render, args)) if template else None
