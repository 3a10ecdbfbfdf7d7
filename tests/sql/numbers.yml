converts:
  SAFE_CAST(x AS FLOAT64): TRY_CAST(x AS DOUBLE)
  cast(x as int64): cast(round(cast(x as decimal(38,18))) as bigint)
  safe_cast(x * 2 as int64): try_cast(round(x * 2) as bigint)
  cast(floor(x) * 10 as int64): cast(floor(x) * 10 as bigint)
  cast(count(*) as string): cast(count(*) as varchar)
  cast(floor(x) as string): cast(cast(floor(x) as decimal(38,0)) as varchar)
  cast(x as numeric): cast(cast(x as varchar) as decimal(38,9))
  cast(1.5 as numeric): cast(1.5 as decimal(38,9))
  cast(x as bool): cast(x as boolean)
  x / 100.0: x / 100
  100.0 * a / b: 100 * a / b
  avg(x * 1.0): avg(x * 1)
  count(*) / 3.0: count(*) / 3.0D
  0.5 as rate: 0.5D as rate
  if(p, 0.5, 1): if(p, 0.5D, 1)
  1024 * 1024 * 1024 * 1024: 1024 * 1024 * 1024 * 1024L
  x & 0xff: x & 255
  a | b << 2: a | shiftleft(bigint(b), 2)
  (a & 3) >> 1: shiftrightunsigned(bigint(a & 3), 1)
  x / safe_divide(a, b): x / (a / nullif(b, 0))
  safe_divide(a + 1, 2): (a + 1) / 2
  safe_divide({{ a }}, {{ b }}): ({{ a }}) / nullif({{ b }}, 0)
  2 * div(a, b): 2 * (a div b)
  round(x, 2, rounding_mode => 'ROUND_HALF_EVEN'): bround(x, 2)
  greatest(x, 0): if(x is null, null, greatest(x, 0))
  least({{ names | join(', ') }}): >-
    if(exists(array({{ names | join(', ') }}), x -> x is null), null,
    array_min(array({{ names | join(', ') }})))
  to_hex(md5({{ key }})): md5({{ key }})
  to_hex(sha256(cast(x as bytes))): sha256(x)
  net.ipv4_to_int64(net.ip_from_string(ip)): ipv4_string_to_num(ip)

unchanged:
  - x > 0.5, x between -1.5 and 2.5, x in (1.5, 2.5), pow(x, 0.5)
  - x * 0.15, coalesce(x, 0.0), rand() * 2.5, 1e3
  - a * b / c - d, x * 1000000, 60 * 60 * 24, count(*) * 1000000
  - a & b | c ^ ~d
  - round(x, 2), round(x, {{ digits }}), floor(x), mod(a, b)
  - greatest(coalesce(x, 0), -1), least(count(*), 10)
  - cast(null as array<string>), cast(null as bigint), cast(true as boolean)

flagged:
  - [cast(x as string), review, cast-to-text, cast(x as varchar)]
  - [safe_cast(x as int64), review, cast-to-integer, try_cast(x as bigint)]
  - [safe_cast(x as bool), review, cast-to-boolean, try_cast(x as boolean)]
  - [cast(1 as bignumeric), review, cast-to-decimal, "cast(1 as decimal(38,18))"]
  - [cast(x as geography), manual, cast-type-name, cast(x as geography)]
  - ["cast(x as {{ kind }})", manual, cast-type-name, "cast(x as {{ kind }})"]
  - ["safe_cast(x as {{ u.type_long() }})", review, cast-type-name, "try_cast(x as {{ u.type_long() }})"]
  - [x / 1609.34, review, float-literal, x / 1609.34D]
  - [cast(1 as numeric) / x, review, numeric-product, "cast(1 as decimal(38,9)) / x"]
  - ["safe_add(a, b)", review, safe-arithmetic, a + b]
  - [x * 0.15, review, numeric-product, x * 0.15]
  - ["safe_divide(a, 2)", review, safe-divide, a / 2]
  - [sign(x), review, sign-type, sign(x)]
  - ["round(x, 1, mode)", manual, rounding, "round(x, 1, mode)"]
