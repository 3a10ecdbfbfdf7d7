"""SQL with Jinja in it, held so that the SQL's own braces are never taken for tags."""

import re

from migrator.dbt.overrides.statements import code_only
from migrator.template.code import quote

# Unicode sets these characters aside for a program's own use. runtime.js writes the last three.
_OPEN, _CLOSE, _VERBATIM, _NEWLINE = "\ufdd0", "\ufdd1", "\ufdd2", "\ufdd3"
BREAK = "\ufdd4"  # Between two of a list of statements.
TABLE = re.compile("\ufdd5(.*?)\ufdd6")  # The key of an action that the SQL names.

TAG = re.compile(f"{_OPEN}([^{_CLOSE}]*){_CLOSE}")
_BRACES = re.compile(rf"\{{+[%#]|\{{\{{+|\{{(?={_OPEN})")


def tag(code: str) -> str:
    """Stand for a Jinja expression."""
    return _OPEN + code.replace("\n", _NEWLINE) + _CLOSE


def verbatim(template: str) -> str:
    """Stand for finished Jinja, which no later step looks into."""
    return tag(_VERBATIM + template)


def branches(condition: str, then: str, otherwise: str) -> str:
    if not then:
        condition, then, otherwise = f"not {condition}", otherwise, ""
    rest = verbatim("{% else %}") + otherwise if otherwise else ""
    return verbatim(f"{{% if {condition} %}}") + then + rest + verbatim("{% endif %}")


def jinja(text: str) -> str:
    """Write a text as a template."""
    parts = TAG.split(text)
    for index in range(0, len(parts), 2):
        follows = _OPEN if index + 1 < len(parts) else ""
        escaped = _BRACES.sub(r"{% raw %}\g<0>{% endraw %}", parts[index] + follows)
        parts[index] = escaped.removesuffix(_OPEN)
    parts[1::2] = [_written(code.replace(_NEWLINE, "\n")) for code in parts[1::2]]
    return "".join(parts)


def _written(code: str) -> str:
    return code[1:] if code.startswith(_VERBATIM) else f"{{{{ {code} }}}}"


def expression(text: str) -> str:
    """Write a text whose tags are all expressions as one expression."""
    parts = [part if index % 2 else quote(part) for index, part in enumerate(TAG.split(text))]
    return " ~ ".join(part for part in parts if part != "''") or "''"


def comment(text: str) -> str:
    return "{# " + text.replace("#}", "# }") + " #}"


def masked(text: str) -> str:
    """Blank out comments, and put `?` for each character of a string or a tag."""
    return code_only(TAG.sub(lambda match: "?" * len(match[0]), text))


def has_code(text: str) -> bool:
    return bool(masked(text).strip())
