"""The values at which translations go wrong, for each kind of column."""

import datetime as dt
from typing import Any

_FRACTIONS = "0.5 1.5 2.5 -0.5 -1.5 -2.5 0 1 -1 2.675 0.125 19.99 100 1234567.891 -0.001 3.999"
_DAYS = """2024-01-31 2024-02-29 2023-12-31 2024-01-01 2021-01-03 2024-12-30 2023-02-28 2024-01-07
    2024-01-06 2024-01-08 2020-12-31 1999-12-31 1969-12-31 2024-03-10 2024-11-03 2024-06-30"""
_TIMES = "00:00:00 23:59:59.999999 12:30:45.500000 16:00:00 07:05:09.123456 23:30:00 00:00:01"
_TEXTS = [
    *(
        "",
        " ",
        "a",
        "abc",
        "Hello World",
        "  padded  ",
        "\ttabbed\r\n",
        "UPPER lower",
        "o'neil mc-donald_jr",
    ),
    *(
        "Zoë Ångström",
        "東京 タワー",
        "straße 🙂",
        "a,b,,c",
        "a.b|c",
        "x\\y",
        "50% off_",
        "line\nbreak",
    ),
    *("42", "-7", "3.5", "007", "true", "2024-02-29", "Ann.Lee@example.com", "order-123-ab"),
    *("https://www.example.com/a/b?q=x&utm_source=news#top", 'say "hi"'),
]

EDGES: dict[str, list[Any]] = {
    "INT64": [0, 1, -1, 2, 3, 5, 7, -7, 10, 15, -10, 25, 100, 255, 1000, 2147483647],
    "FLOAT64": _FRACTIONS.split(),
    "NUMERIC": [*_FRACTIONS.split(), "0.000000005", "123456789.123456789"],
    "BIGNUMERIC": _FRACTIONS.split(),
    "BOOL": [True, False],
    "STRING": _TEXTS,
    "BYTES": [b"", b"abc", b"\x00\xff", "é".encode(), b"Hello World"],
    "TIME": _TIMES.split(),
    "JSON": ['{"a": 1, "b": {"c": "x"}}', '{"a": null}', "[1, 2]", "{}", '"text"'],
}
# Text that is cast. BigQuery takes these; SAFE_CAST is for the others, which come later.
CASTABLE: dict[str, list[Any]] = {
    "INT64": ["1", "2", "42", "-7", "0", "007", " 12 ", "3000000000"],
    "BOOL": ["true", "false", "TRUE", "False"],
}
NOT_CASTABLE = ["", "abc", "1.5", "1e3", "yes", "1", "2024-02-30", "2024-01", "2024-01-05 x"]
JSON_LEAVES = ["x", "Zoë", 1, 2.5, True, None, "", "42", {"k": "v"}, [1, "two"]]


def moments(now: dt.datetime) -> list[dt.datetime]:
    """Give times just before the clock's, and then month ends, Sundays and turns of the year."""
    recent = [now.date() - dt.timedelta(days) for days in (0, 1, 2, 3, 1, 7, 0, 30)]
    days, times = [*map(str, recent), *_DAYS.split()], _TIMES.split()
    return [
        dt.datetime.fromisoformat(f"{day} {times[index % len(times)]}")
        for index, day in enumerate(days)
    ]
