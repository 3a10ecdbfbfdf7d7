converted:
- before: select a from t qualify row_number() over (partition by a order by b) = 1
  after: select * except (qualify_row) from (select a, row_number() over (partition by a order by b) as qualify_row from t) where qualify_row = 1
- before: |-
    select
        a,
        b  -- last
    from {{ ref('t') }}
    {% if is_incremental() %}
    where a > 1
    {% endif %}
    qualify row_number() over (partition by a order by b desc) = 1
  after: |-
    select * except (qualify_row) from (
    select
        a,
        b,  -- last
        row_number() over (partition by a order by b desc) as qualify_row
    from {{ ref('t') }}
    {% if is_incremental() %}
    where a > 1
    {% endif %}
    ) where qualify_row = 1
- before: |-
    select distinct {% for c in cols %}{{ c }}{% if not loop.last %},{% endif %}{% endfor %} from t qualify rank() over (order by b) = 1
  after: |-
    select distinct * except (qualify_value) from (select rank() over (order by b) as qualify_value, {% for c in cols %}{{ c }}{% if not loop.last %},{% endif %}{% endfor %} from t) where qualify_value = 1
- before: |-
    select a {{ more }} from t qualify rank() over (order by b) = 1
  after: |-
    select * except (qualify_value) from (select rank() over (order by b) as qualify_value, a {{ more }} from t) where qualify_value = 1
- before: select a, row_number() over w as n from t qualify n = 1 window w as (order by b)
  after: select a, row_number() over w as n from t window w as (order by b) qualify n = 1
- before: |-
    select * from {{ ref('g') }} pivot (max(v) for k in ({% for t in ts %}'q_{{ t }}' as `c_{{ t }}`{{ ',' if not loop.last }}{% endfor %}))
  after: |-
    select * from (select * except (k, v), {% for t in ts %}max(v) filter (where k = 'q_{{ t }}') as `c_{{ t }}`{{ ',' if not loop.last }}{% endfor %} from {{ ref('g') }} group by all)
- before: |-
    select * from t pivot (sum(x) as s for k in ('{{ ts | join("', '") }}')) as p
  after: |-
    select * from (select * except (k, x), {% for listed in ts %}sum(x) filter (where k = '{{ listed }}') as `s_{{ listed }}`{{ ', ' if not loop.last }}{% endfor %} from t group by all) as p
- before: |-
    select * from t pivot (sum(x) for k in ('a b', '2020', 'order'))
  after: |-
    select * from (select * except (k, x), sum(x) filter (where k = 'a b') as `a b`, sum(x) filter (where k = '2020') as `2020`, sum(x) filter (where k = 'order') as `order` from t group by all)
- before: |-
    select *
    from t
    pivot (sum(x) for k in ('a', 'b'))
  after: |-
    select *
    from (
        select * except (k, x),
            sum(x) filter (where k = 'a') as a,
            sum(x) filter (where k = 'b') as b
        from t
        group by all
    )
- before: |-
    select * from a join b pivot (max(v) for k in ('x')) as g on a.id = g.id
  after: |-
    select * from a join (select * except (k, v), max(v) filter (where k = 'x') as x from b group by all) as g on a.id = g.id
- before: |-
    select * from t unpivot (v for n in ({% for c in cols %}{{ c }} as '{{ c | upper }}'{% if not loop.last %}, {% endif %}{% endfor %}))
  after: |-
    select * from (select * except ({% for c in cols %}{{ c }}{% if not loop.last %}, {% endif %}{% endfor %}) from t lateral view inline(array({% for c in cols %}struct({{ c }}, '{{ c | upper }}'){% if not loop.last %}, {% endif %}{% endfor %})) unpivoted as v, n where v is not null)
- before: |-
    select * from t unpivot include nulls (v for n in ({{ cols | join(', ') }}))
  after: |-
    select * from (select * except ({{ cols | join(', ') }}) from t lateral view inline(array({% for listed in cols %}struct({{ listed }}, '{{ listed }}'){{ ', ' if not loop.last }}{% endfor %})) unpivoted as v, n)
- before: |-
    select * from t unpivot (v for n in (a, b)) pivot (max(v) for k in ('x'))
  after: |-
    select * from (select * except (k, v), max(v) filter (where k = 'x') as x from (select * except (a, b) from t lateral view inline(array(struct(a, 'a'), struct(b, 'b'))) unpivoted as v, n where v is not null) group by all)
- before: |-
    select * from `{{ var('p') }}.{{ var('d') }}.t_{{ x }}` join `{{ this }}` using (a) join `d.2020_x` using (a)
  after: |-
    select * from {{ var('p') }}.{{ var('d') }}.t_{{ x }} join {{ this }} using (a) join d.`2020_x` using (a)
- before: |-
    select `d.order-lines`.id from `d.order-lines`
  after: select order_lines.id from d.order_lines
- before: |-
    select latest.* except (x), latest.y from (select id, array_agg(t order by ts desc limit 1)[offset(0)] as latest from {{ ref('a') }} t where z group by id)
  after: |-
    select * except (x), latest.y from (select * except (row_in_group) from (select *, row_number() over (partition by id order by ts desc) as row_in_group from {{ ref('a') }} t where z) where row_in_group = 1) as latest
- before: select lower(a) as k, t.x, count(*) as n from t join u on t.i = u.i group by k, x having n > 1
  after: select lower(a) as k, t.x, count(*) as n from t join u on t.i = u.i group by 1, t.x having count(*) > 1
- before: |-
    select {% if a %}b, {% endif %}lower(c) as d, count(*) from t group by d
  after: |-
    select {% if a %}b, {% endif %}lower(c) as d, count(*) from t group by lower(c)
- before: with a as (select * replace (1 as x) from t) select x, y from a
  after: with a as (select * except (x), 1 as x from t) select x, y from a
- before: |-
    with a as (select * except (z) replace ({% for c in cs %}-{{ c }} as {{ c }}{% if not loop.last %}, {% endif %}{% endfor %}) from t) select y from a
  after: |-
    with a as (select * except (z, {% for c in cs %}{{ c }}{% if not loop.last %}, {% endif %}{% endfor %}), {% for c in cs %}-{{ c }} as {{ c }}{% if not loop.last %}, {% endif %}{% endfor %} from t) select y from a
- before: select t.* except (a) from t
  after: select * except (a) from t
- before: select a, array_agg(b ignore nulls) as bs from t group by a
  after: select a, array_agg(b) as bs from t group by a
- before: |-
    select string_agg(d, {{ sep }} order by {{ key }}), any_value({{ e }}) from t
  after: |-
    select group_concat(d order by {{ key }} separator {{ sep }}), first_value({{ e }}, true) from t
- before: |-
    select last_value({% if a %}b{% else %}c{% endif %} ignore nulls) over ({{ w }}) from t
  after: |-
    select last_value({% if a %}b{% else %}c{% endif %}, true) over ({{ w }}) from t
- before: select row_number() over (partition by a), row_number() over (partition by a + 1), row_number() over () from t
  after: select row_number() over (partition by a order by a), row_number() over (partition by a + 1 order by 1), row_number() over (order by 1) from t
- before: |-
    select a.* from a join b on a.i = b.i and a.d in (select d from c) {% if x %}where a.x{% endif %}
  after: |-
    select a.* from (select * from a where a.d in (select d from c)) as a join b on a.i = b.i {% if x %}where a.x{% endif %}
- before: select * from d.t as a tablesample system (10 percent)
  after: select * from d.t tablesample system (10) as a
- before: |-
    insert `d.t` (a, b) values (1, 2), (3, 4)
  after: insert into d.t (a, b) values (1, 2), (3, 4)
- before: merge d.t as t using d.s as s on t.a = s.a when not matched by target then insert (a, b) values (s.a, s.b)
  after: merge into d.t as t using d.s as s on t.a = s.a when not matched then insert (a, b) values (s.a, s.b)
- before: |-
    create table `d.t` (a int64 not null options (description = 'A'), b array<struct<c float64>>) options (description = 'T')
  after: |-
    create table d.t (a bigint not null comment 'A', b array<struct<c:double>>) comment 'T'
- before: create function d.f(a int64) returns bool as (a > 0); select d.f(1)
  after: create function d.f(a bigint) returns boolean as (a > 0); select d.f(1)
- before: alter table d.t add column a int64, add column b bool
  after: alter table d.t add column a bigint, b boolean
- before: |-
    alter table d.t set options (description = 'x')
  after: |-
    alter table d.t set comment 'x'
- before: |-
    drop schema `d` cascade
  after: |-
    drop schema `d`
- before: |-
    create table d.c copy `d.t`
  after: create table d.c clone d.t
- before: select a from t, u join v using (a)
  after: select a from t cross join u join v using (a)
- before: SELECT a, SUM(b) FROM t GROUP BY ALL QUALIFY RANK() OVER (ORDER BY SUM(b)) = 1
  after: SELECT * EXCEPT (qualify_value) FROM (SELECT a, SUM(b), RANK() OVER (ORDER BY SUM(b)) AS qualify_value FROM t GROUP BY 1) WHERE qualify_value = 1
- before: |-
    select a.i from a left join b on a.i = b.i {% if x %}and b.d in (select d from c){% endif %} where a.x
  after: |-
    select a.i from a left join (select * from b where true {% if x %}and b.d in (select d from c){% endif %}) as b on a.i = b.i where a.x
- before: |-
    select * from t unpivot include nulls ({{ v }} for n in (a, b))
  after: |-
    select * from (select * except (a, b) from t lateral view inline(array(struct(a, 'a'), struct(b, 'b'))) unpivoted as {{ v }}, n)
unchanged:
- |-
  select a, b from t order by {{ x }}
- select a, sum(b) as total from t group by a order by total
- select a, rank() over (order by b) as r from t qualify r = 1
- select * except (a) from t
- select a, count(*) from t group by a
- select a as a, count(*) from t group by a having count(*) > 1
- select t.a from t group by a
- select lower(a) as a from t group by lower(a)
- with t as (select 1 as a) select a + 1 as b from t group by b having b > 1
- select a, b, count(*) from t group by all
- select a, b, count(*) from t group by rollup (a, b)
- select a, array_agg(b order by c) as bs from t group by a
- select count(distinct a), sum(a) over (partition by b) from t
- |-
  select row_number() over ({{ spec }}), row_number() over {{ w }} from t
- select round(avg(a), 2) from t
- select a from t, u
- select a from t union distinct select a from u
- select a from t where exists (select 1 from u where u.a = t.a)
- select a from t limit 2 offset 1
- |-
  select `a b`, t.`order` from `t`
- |-
  select a from `w`.`s`.`t`
- |-
  select a from {{ ref('t') }} join {{ target.schema }}.u using (a)
- insert into d.t select a from d.s
- delete from d.t where a = 1
- truncate table d.t
- set cz.sql.timezone = UTC
flagged:
- level: review
  rule: qualify
  sql: |-
    select a from t {% if x %}qualify rank() over (order by b) = 1{% endif %}
- level: review
  rule: qualify
  sql: |-
    select a from t qualify rank() over (order by b) = 1 {{ more }}
- level: review
  rule: qualify
  sql: select rand() as r from t qualify rank() over (order by r) = 1
- level: review
  rule: qualify
  sql: |-
    {% macro m() %}qualify row_number() over (order by a) = 1{% endmacro %}
- level: review
  rule: star-modifier
  sql: select * replace (1 as x) from t
- level: review
  rule: star-modifier
  sql: select t.* except (a), u.b from t join u using (a)
- level: manual
  rule: star-modifier
  sql: with a as (select * replace (1 as x) from t) select * from a union all select * from t
- level: manual
  rule: pivot
  sql: |-
    select * from t pivot (sum(x) for k in ({{ values }}))
- level: manual
  rule: unpivot
  sql: |-
    select * from t unpivot (v for n in ({{ columns }}))
- level: manual
  rule: union-by-name
  sql: select * from t full union all by name select * from u
- level: manual
  rule: array-agg
  sql: select array_agg(t) from d.t as t
- level: manual
  rule: aggregate-clause
  sql: select sum(distinct a) over () from t
- level: manual
  rule: percentile
  sql: select percentile_cont(a, 0.5 respect nulls) over () from t
- level: review
  rule: numeric-average
  sql: select avg(a) from t
- level: manual
  rule: subquery-in-join
  sql: select * from a full join b on a.i = (select max(i) from c)
- level: review
  rule: correlated-subquery
  sql: select (select count(*) from u where u.a < t.a) from t
- level: review
  rule: table-name
  sql: select a from my-project.d.t
- level: review
  rule: table-name
  sql: |-
    select a from `{{ var('events') }}`
- level: manual
  rule: bigquery-table
  sql: select a from d.events_*
- level: manual
  rule: bigquery-table
  sql: |-
    select a from `d.__TABLES__`
- level: manual
  rule: bigquery-table
  sql: |-
    select a from `region-eu`.INFORMATION_SCHEMA.JOBS
- level: manual
  rule: pseudo-column
  sql: |-
    select a from t where _table_suffix > '1'
- level: review
  rule: dataset-function
  sql: select d.f(a) from t
- level: manual
  rule: dataset-function
  sql: select bqutil.fn.typeof(a) from t
- level: review
  rule: time-travel
  sql: select a from t for system_time as of b
- level: manual
  rule: script-statement
  sql: if a then select 1; else select 2; end if
- level: manual
  rule: script-statement
  sql: |-
    grant `roles/viewer` on table t to 'user:a'
- level: manual
  rule: dml
  sql: merge into t using s on false when not matched by source then delete
- level: manual
  rule: dml
  sql: merge into t using s on false when not matched then insert row
- level: review
  rule: dml
  sql: |-
    insert into t values ('2024-01-01', 1)
- level: manual
  rule: ddl
  sql: create temp table t as select 1
- level: manual
  rule: ddl
  sql: create table t (a int64) options (partition_expiration_days = 3)
- level: manual
  rule: ddl
  sql: create row access policy p on t filter using (a = 1)
- level: manual
  rule: ddl
  sql: create function d.f(a any type) as (a)
- level: manual
  rule: ddl
  sql: drop schema d
- level: review
  rule: ddl
  sql: create table t partition by day as select day from s
- level: review
  rule: pivot
  sql: |-
    select * from t pivot (sum({{ measure }}) for k in ('a'))
