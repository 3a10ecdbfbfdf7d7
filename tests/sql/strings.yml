# Each expression stands in `select ... from t`, whose column types are unknown.
unchanged:
  - |-
    'it\'s', "a\"b\n", r'\d', '', '# -- /* */', 'a' 'b', '{{ x }}\\'
  - "1 /* a # b */ -- c /* d\n"
  - trim(s, '/'), ltrim(s, chars), substr(s, 0, 2), substr(s, instr(s, '@') + 1)
  - left(s, n), rpad(s, 4), chr(10), split(s, ', '), regexp_instr(s, r'\d')
  - lower(s) || '-' || length(s), concat(upper(s), 1)
  - regexp_replace(s, r'\s+', ' '), regexp_replace(s, r'a{2}[[:alpha:]\[]*', '')
  - s like any ('a%', '%\\_')
  - parse_json(s), json '[1]', json_array(1, lower(s))
  - a.b.c, a.b[0].c as c
  - parse_json(s), a.b.c

converted:
  - - r"\d{{ x }}"
    - r'\d{{ x }}'
  - - r"it's {{ x }}"
    - concat('it\'s ', r'{{ x }}')
  - - |-
      '\x7b\x7b', '\x7b%', '\x7b#', '\x7b{{ x }}'
    - |-
      '{\{', '{' '%', '{\#', '{' '{{ x }}'
  - - |-
      'a\u00a0', """it's"""
    - concat('a', char(160)), "it's"
  - - b'{{ x }}'
    - cast('{{ x }}' as binary)
  - - "1 # {{ x }}'s\r\n"
    - "1 -- {{ x }}'s\r\n"
  - - 1 /* raw/*.csv */
    - 1 /* raw/ *.csv */
  - - "RTRIM(\n  s -- why\n)"
    - "REGEXP_REPLACE(\n  s, r'[\\t-\\r\\x85\\pZ]+$', '' -- why\n)"
  - - ltrim({% if a %}x{% else %}y{% endif %})
    - regexp_replace({% if a %}x{% else %}y{% endif %}, r'^[\t-\r\x85\pZ]+', '')
  - - substr(s, -2), lpad(s, {{ n }}, '0')
    - right(s, 2), lpad(left(s, {{ n }}), {{ n }}, '0')
  - - split(s), split(s, '.'), split(s, '.{{ d }}')
    - split(s, ','), split(s, r'\.'), split_by_string(s, '.{{ d }}')
  - - regexp_contains(s, {{ p }})
    - rlike(s, {{ p }})
  - - regexp_extract(s, r"{{ key }}=(\w+)")
    - nullif(regexp_extract(s, r'{{ key }}=(\w+)'), '')
  - - regexp_replace(s, '(a)', '\\1$')
    - regexp_replace(s, '(a)', r'$1\$')
  - - "format('%s: %s', a, b)"
    - "concat(a, ': ', b)"
  - - safe_cast(json_extract_scalar(j, "$['{{ k }}'].a") as float64)
    - try_cast(get_json_object(string(j), "$['{{ k }}'].a") as double)
  - - safe_cast(json_value(j, '$."{{ k }}"') as float64)
    - try_cast(get_json_object(string(j), "$['{{ k }}']") as double)
  - - case when json_value(j, '$.a') = 'x' then 1 end
    - case when get_json_object(string(j), '$.a') = 'x' then 1 end
  - - json_value(j, '$.a') = 'x'
    - >-
      if(json_type(json_extract(parse_json(string(j)), '$.a')) in ('JSON_OBJECT', 'JSON_ARRAY'),
      null, get_json_object(string(j), '$.a')) = 'x'
  - - parse_json(s).a['b c'][0].D
    - json_extract(parse_json(s), "$.a['b c'][0].D") as D
  - - int64(json_query(j, '$.a'))
    - json_extract_bigint(j, '$.a')
  - - json_remove(j, '$.a', '$."b c"')
    - json_remove(json_remove(j, '$.a'), "$['b c']")
  - - safe_cast(json_value(p, '$.a') as float64), p.b
    - try_cast(get_json_object(string(p), '$.a') as double), json_extract(p, '$.b') as b
  - - collate(s, '')
    - s

flagged:
  - [review, string-literal, "'''a {{ x }}'''"]
  - [review, concat-operand, "concat(a, '-')"]
  - [review, concat-operand, "'-' || a"]
  - [review, regexp-extract, "regexp_extract(s, '{{ p }}')"]
  - [review, regexp-extract, "regexp_extract(s, '#(.*)|x')"]
  - [review, regexp-replacement, "regexp_replace(s, 'a*', '-')"]
  - [review, json-value, "json_value(j, '$.{{ k }}')"]
  - [review, json-value, "json_value(j, '$.a.0')"]
  - [review, json-query, "json_query(j, '$.a') as a"]
  - [review, json-array-elements, "json_query_array(j) as a"]
  - [review, json-column-field, "lax_string(t.p.a), lax_string(p.b)"]
  - [review, json-converter, "string(x)"]
  - [review, json-constructor, "json_object('a', a)"]
  - [review, to-json, "to_json_string(a)"]
  - [review, normalize, "regexp_replace(normalize(s, nfkd), '[^a-z]', '')"]
  - [manual, normalize, "normalize(s, nfd)"]
  - [manual, normalize, "regexp_replace(normalize(s, nfd), '[0-9]', '')"]
  - [manual, json-value, "json_value(j, '$.\"it\\'s\"')"]
  - [manual, to-json, "to_json_string(a, true)"]
  - [manual, initcap, "initcap(s, d)"]
  - [manual, format, "format(f, 1)"]
  - [manual, text-function, "upper(from_hex(s))"]
