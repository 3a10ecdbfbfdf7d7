# Each script runs on both warehouses, unless it names one, after:
#   s.t (id, v): (1, 'a'), (2, 'b'), (NULL, 'n')      s.new (id, v): (2, 'B'), (3, 'C'), (NULL, 'N')
# `rows` are then those of s.t.
merge by key:
  script: |
    merge into db.s.t as d using db.s.new as n on n.id = d.id
    when matched then update set v = n.v
    when not matched then insert (`id`, `v`) values (n.id, n.v)
  rows: [[1, a], [2, B], [3, C], [null, n], [null, N]]
merge takes the first clause that applies:
  script: |
    merge into s.t d using (select * from s.new where id is not null) n on n.id = d.id
    when matched and case when n.v = 'B' then true end then delete
    when matched then update set v = 'never'
    when not matched and n.id > 5 then insert (id, v) values (n.id, 'never')
    when not matched then insert (id) values (id)
  rows: [[1, a], [3, null], [null, n]]
merge that replaces a partition:
  only: bigquery
  script: |
    declare days array<int64>;
    set (days) = (select as struct array_agg(distinct id ignore nulls) from s.new);
    merge into `db`.`s`.`t` as d using (select * from s.new) as n on false
    when not matched by source and d.id in unnest(days) then delete
    when not matched then insert (`id`, `v`) values (`id`, `v`);
  rows: [[1, a], [2, B], [3, C], [null, n], [null, N]]
merge refuses a second match:
  script: merge into s.t d using s.new n on d.id = 1 when matched then update set v = n.v
  error: more than once
delete and update pass over rows whose condition is NULL:
  script: [delete from s.t where id > 1, "update s.t set v = 'x;y' where id < 5 -- why; not"]
  rows: [[1, x;y], [null, n]]
insert by name and by position:
  script: ["insert into s.t (v) values ('x'), ('y')", "insert into s.t select 7, 'z'"]
  rows: [[1, a], [2, b], [null, n], [null, x], [null, y], [7, z]]
a table is known by its last name, after a trailing comma too:
  script: ["create or replace table s.t as select t.id, n.v, from s.t join s.new n on t.id = n.id"]
  rows: [[2, B]]
declared columns, added and dropped:
  script:
    - drop table s.t
    - create table s.t (id bigint not null, gone string)
    - insert into s.t select 1, 'x'
    - alter table s.t add column v string
    - alter table s.t drop column gone
  rows: [[1, null]]
rename:
  script: [drop table if exists s.t, drop view if exists s.absent, alter table s.new rename to s.t]
  rows: [[2, B], [3, C], [null, N]]
create refuses to replace unasked:
  script: create table s.t as select 1 as id
  error: already exists
a function's parameter hides no argument:
  only: bigquery
  script: |
    create temp function f(v int64, id string) returns string as (concat(id, cast(v as string)));
    create or replace table s.t options(description="as") as (select f(id, v) as r from s.t);
  rows: [[a1], [b2], [null]]
a schema function:
  only: lakehouse
  script:
    - create or replace function db.s.f(x bigint) returns bigint return x * 2
    - create or replace table s.t as select db.s.f(id + 1) as r from s.t
  rows: [[4], [6], [null]]
ZetaSQL is spared the format element that it cannot parse:
  only: bigquery
  script: create or replace table s.t as select safe.parse_date('%F', '2024-01-05') as a
  rows: [["2024-01-05"]]
the clock stands still:
  only: bigquery
  script: create or replace table s.t as select current_date as a, current_date('Asia/Tokyo') as b
  rows: [["2024-03-31", "2024-04-01"]]
a session starts at UTC+8:
  only: lakehouse
  script: create or replace table s.t as select current_date as a
  rows: [["2024-04-01"]]
the pin reaches a table, and the connector drops a second statement:
  only: lakehouse
  script: set cz.sql.timezone = UTC; create or replace table s.t as select current_date() as a; drop table s.t
  rows: [["2024-03-31"]]
the pin does not reach a view:
  only: lakehouse
  script: set cz.sql.timezone = UTC; create or replace view s.t as select current_date() as a
  rows: [["2024-04-01"]]
what is not modelled says so:
  script: call s.procedure()
  error: not modelled
