converts:
  GA4 parameter:
  - select (select value.string_value from unnest(event_params) where key = 'page') as p from e
  - select filter(event_params, param -> param.key = 'page')[0].value.string_value as p from e
  key and value of any array:
  - select (select value from unnest(links) where key = 'a') as v from t
  - select filter(links, elem -> elem.key = 'a')[0].value as v from t
  the only tested name is a field:
  - select (select id from unnest(groups_) where name = 'a') as v from t
  - select filter(groups_, elem -> elem.name = 'a')[0].id as v from t
  an outer table's column:
  - select (select x.v from unnest(t.a) x where x.k = t.k) as v from t
  - select filter(t.a, x -> x.k = t.k)[0].v as v from t
  a scalar element has no fields:
  - select array(select x from unnest(a) x where x > low) as v from t
  - select filter(coalesce(a, array()), x -> x > low) as v from t
  branches in the select list:
  - "{% macro m(c, k) %}(select {% if k %}lower(value.s){% else %}value.{{ k }}{% endif %} from unnest({{ c }}) where key = '{{ k }}'){% endmacro %}"
  - "{% macro m(c, k) %}transform(filter({{ c }}, elem_ -> elem_.key = '{{ k }}'), elem_ -> {% if k %}lower(elem_.value.s){% else %}elem_.value.{{ k }}{% endif %})[0]{% endmacro %}"
  a branch in the filter:
  - select array(select x from unnest(a) x where x > 1 {% if var('v') %}and x < 9{% endif %}) as v from t
  - select filter(coalesce(a, array()), x -> x > 1 {% if var('v') %}and x < 9{% endif %}) as v from t
  a loop writes a row's fields:
  - select array(select as struct {% for c in cs %}x.{{ c }} as {{ c }}{% if not loop.last %}, {% endif %}{% endfor %} from unnest(a) x) as v from t
  - select transform(coalesce(a, array()), x -> named_struct({% for c in cs %}'{{ c }}', x.{{ c }}{% if not loop.last %}, {% endif %}{% endfor %})) as v from t
  a loop writes a struct's fields:
  - select struct({% for c in cs %}t.{{ c }} as {{ c }}{{ ',' if not loop.last }}{% endfor %}) as s from t
  - select named_struct({% for c in cs %}'{{ c }}', t.{{ c }}{{ ',' if not loop.last }}{% endfor %}) as s from t
  a loop writes an array:
  - select x from unnest([{% for c in cs %}'{{ c }}'{% if not loop.last %},{% endif %}{% endfor %}]) as x
  - select x from unnest([{% for c in cs %}'{{ c }}'{% if not loop.last %},{% endif %}{% endfor %}]) as x_rows (x)
  a loop writes an array of structs:
  - select e.k from t, unnest([{% for c in cs %}struct('{{ c }}' as k, {{ c }} as v){% if not loop.last %},{% endif %}{% endfor %}]) as e
  - select e.k from t lateral view explode([{% for c in cs %}named_struct('k', '{{ c }}', 'v', {{ c }}){% if not loop.last %},{% endif %}{% endfor %}]) e_rows as e
  a struct keeps its lines:
  - |-
    select
      struct(
        a as x, -- first
        b
      ) as s
    from t
  - |-
    select
      named_struct(
        'x', a, -- first
        'b', b
      ) as s
    from t
  a row keeps its lines:
  - |-
    select array(
      select as struct
        x.a, -- first
        x.b as c,
      from unnest(xs) x
    ) as s from t
  - |-
    select transform(coalesce(xs, array()), x -> named_struct(
        'a', x.a, -- first
        'c', x.b)) as s from t
  bare fields:
  - select id, sku from t, unnest(items)
  - select id, sku from t lateral view inline(items) unnested
  fields through the alias:
  - select t.id, i.sku from t left join unnest(t.items) as i
  - select t.id, i.sku from t lateral view outer explode(t.items) i_rows as i
  fields that may be bare:
  - select id, i.sku from t cross join unnest(items) as i
  - select id, i.sku from t lateral view inline(items) i
  an alias named as its array:
  - select tags from t, unnest(tags) as tags
  - select tags_rows.tags from t lateral view explode(tags) tags_rows as tags
  a struct alias named as its array:
  - select items.sku from t, unnest(items) as items
  - select items.sku from t lateral view inline(items) items
  a scalar before a join:
  - select u.n from t, unnest(t.ids) as x join u on u.id = x
  - select u.n from t cross join unnest(t.ids) as x_rows (x) join u on u.id = x
  a struct before a join:
  - select t.id, u.n from t, unnest(t.items) as i join u on u.id = i.id
  - select t.id, u.n from (select * from t lateral view explode(t.items) i_rows as i) as t join u on u.id = i.id
  in a branch:
  - select t.id from t {% if var('v') %}left join unnest(t.a) as x{% endif %} where t.id > 1
  - select t.id from t {% if var('v') %} lateral view outer explode(t.a) x_rows as x{% endif %} where t.id > 1
  a join in a branch:
  - select x from t, unnest(t.a) as x {% if var('v') %}join u on u.id = t.id{% endif %} where x > 1
  - select x from t cross join unnest(t.a) as x_rows (x) {% if var('v') %}join u on u.id = t.id{% endif %} where x > 1
  a macro's fragment:
  - "{% macro m(c) %}cross join unnest({{ c }}) as x with offset as o{% endmacro %}"
  - "{% macro m(c) %} lateral view posexplode({{ c }}) x_rows_ as o, x{% endmacro %}"
  a list from Jinja:
  - select 1 from t where id in unnest({{ var('ids') }})
  - select 1 from t where array_contains({{ var('ids') }}, id)
  a negated search:
  - select 1 from t where id not in unnest(ids)
  - select 1 from t where if(size(ids) > 0, not array_contains(ids, id), true)
  a macro's condition may be negated:
  - "{% macro m(c) %}{{ c }} in unnest(ids){% endmacro %}"
  - "{% macro m(c) %}if(size(ids) > 0, array_contains(ids, {{ c }}), false){% endmacro %}"
  a comment in a subquery:
  - |-
    select exists(
      select 1 from unnest(a) x -- any
      where x > 1
    ) as v from t
  - |-
    select -- any
    coalesce(exists(a, x -> x > 1
    ), false) as v from t
  upper case:
  - SELECT (SELECT MAX(day) FROM UNNEST(days) AS day) AS v FROM t
  - SELECT ARRAY_MAX(days) AS v FROM t
  a count is 64-bit:
  - select (select count(*) from unnest(a)) as n, (select count(*) from unnest(a)) > 1 as b from t
  - select bigint(size(coalesce(a, array()))) as n, size(coalesce(a, array())) > 1 as b from t
  a field names its column:
  - select a[offset(0)].x from t
  - select a[0].x as x from t
  a loop writes unnamed fields:
  - select struct({% for c in cs %}lower({{ c }}), {% endfor %}1) as s from t
  - select struct({% for c in cs %}lower({{ c }}), {% endfor %}1) as s from t
  subscripts:
  - select a[safe_offset({{ n }})] as b, a[ordinal(i + 1)] as c from t
  - select a[{{ n }}] as b, a[i] as c from t
unchanged:
  literal: select [1, 2] as a, array['x'] as b, a[0] as c from t
  text: select lower(a) || upper(b) as c from t
  list: select 1 from t where a in (1, 2)
  grouping sets: select a from t group by grouping sets ((a, b), (a))
  a table's star: select t.* from t
  a table with a schema: select 1 from t, other.items
  a column named as its table: select upper(city) as c from city
  inserted rows: insert into s.t (a, b) values (1, 2), (3, 4)
  a subquery over a table: select (select max(a) from u) as m from t
flagged:
  Jinja writes a field:
  - select struct({{ c }}, b) as s from t
  - review
  - struct-constructor
  - select named_struct('{{ c }}', {{ c }}, 'b', b) as s from t
  a loop writes bare fields:
  - select struct({% for c in cs %}{{ c }}{% if not loop.last %}, {% endif %}{% endfor %}) as s from t
  - review
  - struct-constructor
  - select named_struct({% for c in cs %}'{{ c }}', {{ c }}{% if not loop.last %}, {% endif %}{% endfor %}) as s from t
  a macro writes the fields:
  - select struct({{ fields() }}) as s from t
  - review
  - struct-constructor
  a bare name before a join:
  - select sku, x.n from t, unnest(t.a) x join u on u.id = t.id
  - review
  - unnest-join
  - select sku, x.n from (select * from t lateral view explode(t.a) x_rows as x) as t join u on u.id = t.id
  a guessed field:
  - select (select v from unnest(a) where k = wanted) as v from t
  - review
  - value-from-unnest
  - select filter(a, elem -> elem.k = wanted)[0].v as v from t
  a star over unknown elements:
  - select * from t, unnest(a) as x
  - review
  - unnest-join
  - select * from t lateral view explode(a) x_rows as x
  a struct's unknown fields:
  - select t.s.* from t
  - review
  - struct-star
  a row's unknown columns:
  - select [t] as r from t
  - manual
  - table-as-value
  a window over an outer array:
  - select array(select sum(x) over () from unnest(a) x) as v from t
  - manual
  - array-of-query
  a sum that reads two tables:
  - select (select sum(x * u.n) from unnest(t.a) x) as v from t, u
  - review
  - value-from-unnest
  - select array_aggregate(transform(t.a, x -> x * u.n), array_max(transform(t.a, x -> x * u.n)) * 0L, (acc, val) -> acc + coalesce(val, 0)) as v from t, u
  a sum over rows that may change:
  - with c as (select a from t limit 5) select (select sum(x) from unnest(a) x) as v from c
  - review
  - value-from-unnest
  - with c as (select a from t limit 5) select array_aggregate(a, array_max(a) * 0L, (acc, val) -> acc + coalesce(val, 0)) as v from c
  Jinja writes a condition on bare fields:
  - select exists(select 1 from unnest(a) where {{ test }}) as v from t
  - manual
  - unnest-join
  an untyped bound:
  - select generate_array(1, n) as a from t
  - review
  - generate-array
  - select if(1 > n, array(), sequence(1L, n)) as a from t
  a struct against an untyped value:
  - select 1 from t where s = (1, 2)
  - review
  - struct-comparison
  - select 1 from t where s = struct(1, 2)
