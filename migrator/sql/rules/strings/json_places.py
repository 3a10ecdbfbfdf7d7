"""A place in a JSON document, and the Lakehouse's ways to read it."""

from typing import NamedTuple

from migrator.sql.calls import Call
from migrator.sql.nodes import Node
from migrator.sql.rules.strings.json_paths import Path, key_step, path_of, read_path
from migrator.sql.rules.strings.json_values import is_json

CONTAINERS = "'JSON_OBJECT', 'JSON_ARRAY'"
QUERIES = ("JSON_QUERY", "JSON_EXTRACT")


class Place(NamedTuple):
    """A document, which is text or JSON or not known to be either, and a path into it."""

    document: Node
    path: Path

    @property
    def is_json(self) -> bool:
        return is_json(self.document)

    @property
    def is_open(self) -> bool:
        type_ = self.document.type
        return type_.may("JSON") and type_.may("STRING") and not self.is_json

    @property
    def _text(self) -> str:
        document = self.document
        if not self.is_open:
            return f"{document}"
        if self.path.is_root:  # A cast would take the quotes off a JSON string.
            return f"if(typeof({document}) = 'json', to_json({document}), string({document}))"
        return f"string({document})"

    @property
    def _json(self) -> str:
        return f"{self.document}" if self.is_json else f"parse_json({self._text})"

    @property
    def json(self) -> str:
        """The value there, of the JSON type."""
        return self._json if self.path.is_root else f"json_extract({self._json}, {self.path.sql})"

    @property
    def type_name(self) -> str:
        return f"json_type({self.json})"

    @property
    def content(self) -> str:
        """The value there as text: a string without its quotes, an object or array as JSON."""
        if self.is_json:
            return self.typed("string")
        return f"get_json_object({self._text}, {self.path.sql})"

    @property
    def array_text(self) -> str:
        """JSON text that is an array if the value there is."""
        if self.path.is_root and not self.is_json:
            return f"string({self.document})" if self.is_open else f"{self.document}"
        return self.content

    @property
    def shows_null(self) -> bool:
        """Whether `content` may give JSON's null as the word, as Spark does outside an object."""
        return not (self.is_json or self.path.ends_in_key)

    @property
    def scalar(self) -> str:
        """What JSON_VALUE gives."""
        others = CONTAINERS + ", 'JSON_NULL'" * self.shows_null
        return f"if({self.type_name} in ({others}), null, {self.content})"

    @property
    def elements(self) -> str:
        is_text = self.path.is_root and not self.is_json
        array = f"parse_json({self.array_text})" if is_text else self.json
        return f"try_cast({array} as array<json>)"

    def typed(self, type_name: str) -> str:
        return f"json_extract_{type_name}({self._json}, {self.path.sql})"


class JsonPlace(Place):
    """A place whose document can only be JSON, whatever is known of its type."""

    is_json = True
    is_open = False


def place_of(call: Call) -> Place | None:
    """Give the place that a call's document and path name. None if the path cannot be written."""
    path = read_path(call.args[1] if call.args[1:] else None, "EXTRACT" in call.function)
    if path is None:
        return None
    place = joined(call.args[0], path)
    return JsonPlace(*place) if place.is_open and call.type.kind == "JSON" else place


def joined(document: Node, path: Path) -> Place:
    """Take the steps that lead to a document into its path, so that it is read once."""
    while path.text is not None and (step := _step_to(document.bare)):
        document, before = step
        path = path_of(before + path.text[1:])._replace(doubt=path.doubt)
    return Place(document, path)


def _step_to(node: Node) -> tuple[Node, str] | None:
    if node.kind in ("field", "subscript") and is_json(node.left):
        step = written_step(node)
        return (node.left, f"${step}") if step else None
    call = node.call(*QUERIES)
    if call and len(call.args) == 2:
        path = read_path(call.args[1], "EXTRACT" in call.function)
        return (call.args[0], path.text) if path and path.text and not path.doubt else None
    return None


def written_step(access: Node) -> str | None:
    """Write `.name`, `[0]` or `['name']` as a step of a path, if it is all in sight."""
    if access.kind == "field":
        return None if access.query.span(access.last).tags else key_step(access.name)
    index = access.right
    if index.integer is not None and index.integer >= 0:
        return f"[{index.integer}]"
    return None if index.string is None or index.tags else key_step(index.string)
