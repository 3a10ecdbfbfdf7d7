"""What to convert: folders and git URLs, with their credentials set apart from their names."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from urllib.parse import unquote

from migrator.changes.files import decode
from migrator.errors import CannotRunError, UnreadableError

PROTOCOLS = ("https", "http", "ssh", "git", "file")
_URL = re.compile(r"(?P<scheme>[a-z][\w+.-]*)://(?:(?P<login>[^/]*)@)?(?P<rest>.*)", re.I | re.S)
_SSH_SHORTHAND = re.compile(r"(?:\w[\w.-]*@)?\w[\w.-]+:(?!:)[^@]+")


@dataclass(frozen=True)
class Source:
    shown: str  # As it was given, without credentials.
    folder: Path | None = None
    url: str = ""  # Without credentials.
    user: str = field(default="", repr=False)  # Often a token.
    password: str = field(default="", repr=False)
    problem: str = ""  # Why it cannot even be tried.

    @property
    def name(self) -> str:
        """The name of its copy: safe on any system, and the same whatever else is listed."""
        place = str(self.folder or self.url.rstrip("/") or self.shown)
        last = re.split(r"[/\\:]", place)[-1].removesuffix(".git")
        stem = re.sub(r"[\W_]+", "-", last)[:40].strip("-") or "repository"
        return f"{stem}-{sha256(os.fsencode(place)).hexdigest()[:8]}"


def read_source(text: str, base: Path = Path()) -> Source:
    """Read a URL, or a path that starts from `base` or from the current folder."""
    if url := _URL.fullmatch(text.strip()):
        return _remote(url["scheme"].lower(), url["login"] or "", url["rest"])
    path = os.path.expanduser(text)  # noqa: PTH111  # Unlike pathlib's, it lets an unknown user be.
    for place in (base / path, Path(path)) if text else ():
        if os.path.isdir(place):  # noqa: PTH112  # Unlike pathlib's, it takes any text.
            folder = place.resolve()
            is_bare = (folder / "HEAD").is_file() and (folder / "objects").is_dir()
            return Source(text, url=folder.as_uri()) if is_bare else Source(text, folder)
    if _SSH_SHORTHAND.fullmatch(text):
        return Source(text, url=text)
    return Source(after_login(text), problem="It is neither a folder nor a git URL.")


def _remote(scheme: str, login: str, rest: str) -> Source:
    problem = ""
    if scheme not in PROTOCOLS:
        problem = f"A git URL starts with one of {', '.join(PROTOCOLS)}."
    elif scheme != "file" and re.search("[@?#]", rest):
        problem = "The URL is ambiguous. Write `/` in a password as %2F, and leave out ? and #."
    if problem:
        return Source(f"{scheme}://{after_login(rest)}", problem=problem)
    user, _, password = login.partition(":")
    if scheme == "ssh" and user:  # There the user is an account's name, and no password is sent.
        return Source(f"ssh://{rest}", url=f"ssh://{user}@{rest}")
    url = f"{scheme}://{rest}"
    return Source(url, url=url, user=unquote(user), password=unquote(password))


def after_login(text: str) -> str:
    """Give the part of a malformed address that cannot be a credential."""
    return re.split("[?#]", text.rpartition("@")[2])[0]


def read_list(data: bytes, base: Path) -> list[Source]:
    """Read one source a line. Empty lines and `#` comments are passed over."""
    try:
        lines = decode(data).splitlines()
    except UnreadableError as error:
        raise CannotRunError(f"--from: {error}") from None
    texts = (re.sub(r"^\s*#.*|\s#\s.*", "", line).strip().strip('"') for line in lines)
    return [read_source(text, base) for text in texts if text]


def distinct(sources: Iterable[Source]) -> list[Source]:
    found: dict[str, Source] = {}
    for source in sources:
        found.setdefault(source.name, source)
    return list(found.values())


@dataclass(frozen=True)
class Shard:
    """One of the equal parts of a list."""

    index: int
    count: int
    listing: str  # A hash of the whole list, by which shards of different lists are told apart.

    @classmethod
    def read(cls, text: str, sources: Sequence[Source]) -> "Shard":
        numbers = re.fullmatch(r"(\d{1,4})/(\d{1,4})", text.strip())
        if not numbers or not 1 <= int(numbers[1]) <= int(numbers[2]):
            raise CannotRunError("--shard takes I/N with I from 1 to N, such as 2/4.")
        listing = sha256(ascii(sorted(source.shown for source in sources)).encode())
        return cls(int(numbers[1]), int(numbers[2]), listing.hexdigest()[:16])

    def of(self, sources: Sequence[Source]) -> list[Source]:
        return sorted(sources, key=lambda source: source.shown)[self.index - 1 :: self.count]
