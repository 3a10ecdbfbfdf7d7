"""Keeps keys, tokens and passwords out of everything that is shown or committed."""

import re
from collections.abc import Iterable

from migrator.changes.findings import Finding

HIDDEN = "[hidden]"
_KEY = r"""(passw(?:or)?d|secret|token|(?:api|private|access)_?key)["']?[ \t]*"""
_KEY_PARTS = ("passw", "secret", "token", "api", "private", "access")
# A secret that no rewriter had cause to look at: a quoted literal in code, or a scalar in YAML.
_IN_CODE = re.compile(_KEY + r"""[:=][ \t]*[rb]?["'](?![{$<])([^"'\s]{4,})["']""")
_IN_YAML = re.compile(_KEY + r""":[ \t]+["']?(?![{$<\[*&!#|>])([^"'\s]{4,})""")
_IN_URL = re.compile(r"://[^\s:/@]+:(?![{$<])[^\s/@]+@")
# What a column called `password` or `token` is given: a type, or a flag.
_HARMLESS = re.compile(r"(?:true|false|null|none|string|varchar|bytes|binary|decimal|float64)\b")


def _spells_out_a_secret(path: str, text: str) -> bool:
    """Tell whether a file gives a literal value to a name such as `password`."""
    if "://" in text and _IN_URL.search(text):
        return True
    if path.lower().endswith((".sql", ".sqlx", ".csv")):
        return False
    text = text.lower()
    if not any(word in text for word in _KEY_PARTS):
        return False
    pattern = _IN_YAML if path.lower().endswith((".yml", ".yaml")) else _IN_CODE
    return any(
        not _HARMLESS.match(value) and (key.startswith("passw") or _is_telling(value))
        for key, value in pattern.findall(text)
    )


class Secrets:
    """The secrets of one run. In other files, only those that are no ordinary word are sought."""

    def __init__(self, by_path: dict[str, set[str]] | None = None) -> None:
        self.by_path = {path: values for path, values in (by_path or {}).items() if values}
        telling = [part for part in _parts(self.by_path.values()) if _is_telling(part)]
        self._anywhere = sorted(telling, key=len, reverse=True)

    def hide(self, text: str, path: str = "") -> str:
        own = sorted(_parts([self.by_path[path]]), key=len)[::-1] if path in self.by_path else []
        for secret in (*self._anywhere, *own):
            text = text.replace(secret, HIDDEN)
        return text

    def shown_by(self, path: str, text: str) -> bool:
        """Tell whether showing this text, taken from a file, could give a secret away."""
        return path in self.by_path or self.hide(text) != text or _spells_out_a_secret(path, text)

    def clean(self, finding: Finding) -> Finding:
        """Drop the quoted line if it may hold a secret, or the start of one."""
        path, message, advice = finding.path, finding.message, finding.advice
        if self.shown_by(path, finding.source):
            finding = finding._replace(source="")
        if self.by_path:
            finding = finding._replace(message=self.hide(message, path), advice=self.hide(advice))
        return finding


def _parts(groups: Iterable[set[str]]) -> set[str]:
    """A key of several lines can be quoted one line at a time."""
    values = (value.replace("\\n", "\n") for group in groups for value in group)
    return {line.strip() for value in values for line in value.splitlines() if len(line) > 3}


def _is_telling(secret: str) -> bool:
    return len(secret) >= 16 or (len(secret) >= 7 and not secret.replace("_", "").isalpha())
