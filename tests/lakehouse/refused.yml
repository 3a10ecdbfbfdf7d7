# What the check must report: by form, or by kind and function. « marks where the problem starts.
HASH_COMMENT:
  - "select 1 «# it's (one"
TRIPLE_QUOTES:
  - select «'''it's'''
  - select «r"""a"b"""
BYTES_LITERAL:
  - select «b'abc'
  - select «RB"a"
RAW_DOUBLE_QUOTES:
  - select «r"\d"
CODE_ESCAPE:
  - select «'\x41'
  - select «'caf\u00e9'
  - select «'\\\101'
  - select «"a\f"
HEX_NUMBER:
  - select «0xFF
QUOTED_PATH:
  - select * from «`p.d.t`
  - select * from «`ǂǂǂ.sales.ǂǂ`
HYPHENATED_NAME:
  - select * from «my-project.sales.orders
  - select * from «`my-project`.sales.orders
WILDCARD_TABLE:
  - select * from «`p.d.events_*`
  - select * from «d.events_* where a
  - select * from d.«`events_*`
PSEUDO_COLUMN:
  - where «_TABLE_SUFFIX > '2024'
  - where t.«_PARTITIONTIME > x
PARAMETER:
  - where day = «@run_date
  - select «@@project_id
TYPE_NAME:
  - select cast(a as «INT64)
  - select try_cast(f.g(a as b) as «bool)
  - select a::«datetime
  - select cast(a as array<«float64>)
  - "select cast(a as struct<time: «time, b: string>)"
  - select cast(a as «range<date>)
  - create table s.t (a string, b decimal(3, 1), c «bytes not null)
  - create table if not exists t (a «geography)
  - create function s.f(x «int64) returns bigint return x
  - create function s.f(x bigint) returns «int64 return x
  - alter table t add column if not exists a «bignumeric
SIZED_STRING:
  - select cast(a as «string(10))
TYPED_LITERAL:
  - select «DATETIME '2024-01-01'
  - select «numeric "1.5"
  - select «range<date> '[2024-01-01, NULL)'
TYPED_CONSTRUCTOR:
  - select «array<string>['a']
  - select «struct<a:int>(1)
FIELD_WITHOUT_COLON:
  - select cast(a as struct<«time string>)
CAST_FORMAT:
  - select cast(d as string «format 'YYYY')
NULL_TREATMENT:
  - select lag(a «IGNORE  NULLS) over w
SUBSCRIPT_KEYWORD:
  - select a[«offset(0)]
  - select a[ «SAFE_ORDINAL (1)]
IN_UNNEST:
  - where a not in «unnest(b)
  - where a like any «unnest(b)
ARRAY_SUBQUERY:
  - select «array(select a from t)
STRUCT_ALIAS:
  - select «struct(1, b as c)
AT_TIME_ZONE:
  - select extract(hour from t «at time zone 'UTC')
SHIFT:
  - select a «<< 2
  - select cast(b as array<array<int>>), a «>> 2
COLLATE:
  - order by a «collate 'und:ci'
IS_UNKNOWN:
  - where a is not «unknown
WITH_EXPRESSION:
  - select «with(a as 1, a + 1)
TRIM_FROM:
  - select «trim(leading 'x' from a)
EXTRACT_FIELD:
  - select «extract(isoweek from d)
  - select «extract(date from d)
  - select «extract(week(monday) from d)
TRUNC_PART_LAST:
  - select «date_trunc(d, MONTH)
  - select «date_trunc(least(a, b), week(monday))
INTERVAL_ARGUMENT:
  - select «date_sub(d, interval 1 month)
TRUNC_UNIT:
  - select trunc(d, «'DAY')
TWO_DIGIT_YEAR:
  - select to_date(concat(a, b), «'M/d/yy')
NOT_RE2:
  - select regexp_extract(a, «r'x(?=y)')
  - where a rlike «'(x)\\1'
AGGREGATE_LIMIT:
  - select «array_agg(a order by b limit 1)
  - select «any_value(a having max b)
AGGREGATE_ORDER:
  - select «array_agg(distinct a order by a)
  - select «collect_list(a order by b)
WITHIN_GROUP:
  - select array_agg(a) «within group (order by b) from t
  - select size(collect_list(a) «within group (order by b))
RECURSION:
  - with «recursive t as (select 1) select * from t
PIVOT:
  - select * from t «pivot (sum(a) for b in (1))
  - select * from t «unpivot include nulls (a for b in (c))
JOIN_SUBQUERY:
  - from a join b on left(a.x, 1) = b.x and (a.y in («select 1))
STAR_REPLACE:
  - select * «replace (1 as a) from t
  - select t.* except (b) «replace (1 as a, 2 as c) from t
  - select * «replace (ǂǂǂ) from t
SELECT_AS:
  - select as «struct 1, 2
  - select distinct as «value a
WITH_OFFSET:
  - from t, unnest(a) x with «offset as i
WITH_ORDINALITY:
  - from t, unnest(a) with «ordinality
OUTER_UNNEST:
  - select (select max(x) from «unnest(t.a) x) from t
  - where exists (select 1 from «unnest(split(`a`, ',')))
  - select (select 1 from «explode(transform(a, x -> x + 1)))
LATERAL:
  - from t, «lateral (select 1)
  - from t join «lateral explode(a)
MIXED_GROUPING:
  - group by a, «rollup (b)
LATE_WINDOW:
  - qualify rank() over w = 1 «window w as (order by a)
BY_NAME:
  - select 1 a union all by «name select 2 a
  - select 1 a union all «corresponding select 2 a
SAMPLE_PERCENT:
  - from t «tablesample system (10 percent)
SYSTEM_TIME:
  - from t for «system_time as of x
PRIVACY_CLAUSE:
  - select with «differential_privacy a from t
MATCH_RECOGNIZE:
  - from t «match_recognize (order by a)
PIPE:
  - from t «|> where a
SCRIPTING:
  - «declare x default 1
  - select 1; «set x = (select 2)
  - «begin select 1
  - if a then select 1; «end if
  - «execute immediate 'select 1'
  - «call s.p()
BIGQUERY_STATEMENT:
  - «export data as select 1
  - create or replace «model m as select 1
MERGE_BY:
  - merge into t using s on a when not «matched by source then delete
INSERT_ROW:
  - when not matched then «insert row
TEMPORARY:
  - create «temp table t as select 1
FUNCTION_FORM:
  - create function s.f(x «any type) return x
OPTIONS:
  - alter table t set «options (description = 'a')
TABLE_LAYOUT:
  - create or replace table s.t (a date) «partition by a
function safe_divide:
  - select «SAFE_DIVIDE (a, b)
  - select a, «safe_divide(a, b) as c
  - select ǂǂǂ «safe_divide(a, b)
  - case when a then «safe_divide(a, b) end
  - a || «safe_divide /* why */ (a, b)
  - select 'é İ 𝒳', naïve + «safe_divide(a, b)
  - "\ufeff«safe_divide(a, b)"
  - "select -- why\r«safe_divide(a, b)"
function safe.substr:
  - select «SAFE.SUBSTR(a, 1)
function ml.predict:
  - select * from «ml.predict(model m, table t)
function inline_outer:
  - from t lateral view «inline_outer(a) v
arity date:
  - select «date(2024, 1, 1)
  - select «date(ǂǂǂ, 'UTC')
arity split:
  - select «split(concat(a, b))
  - select «split('ǂǂǂ')
arity current_date:
  - select «current_date('UTC')
malformed unbalanced bracket:
  - select abs«(a
  - select a«) from t
  - select (a«]
malformed unclosed string:
  - select abs(«'it\'s)
malformed unclosed quoted name:
  - select «`a
malformed unclosed comment:
  - select 1 «/* a /* b */
