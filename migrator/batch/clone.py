"""A clone of a source, the one commit that is made in it, and its push."""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from migrator.batch.git import Git, GitError
from migrator.batch.sources import Source
from migrator.changes.layout import LOCK_FILE
from migrator.errors import CannotRunError

MESSAGE = """Migrate from BigQuery to the Lakehouse

Converted by bq2lh. bq2lh.lock records what was converted, and the findings that remain.
"""


class Clone:
    def __init__(self, source: Source, folder: Path) -> None:
        self.folder = folder
        self.git = Git(source, folder)

    def fetch(self) -> None:
        """Get the last commit of the source's default branch, without checking it out."""
        self.folder.mkdir()
        clone = ("clone", "-q", "--no-checkout", "--no-tags", "--template=", "--origin=origin")
        try:
            self.git(*clone, "--depth=1", "--", self.git.url, ".")
        except GitError as error:
            if "dumb http" not in str(error):  # A plain file server has only whole histories.
                raise
            self.git(*clone, "--single-branch", "--", self.git.url, ".")

    def check_out(self) -> None:
        with self._unfiltered():
            self.git("read-tree", "--reset", "-u", "--no-recurse-submodules", "HEAD")
        if (self.folder / LOCK_FILE).exists() and (self.folder / ".git/shallow").exists():
            # The originals of an earlier conversion are in the history.
            self.git("fetch", "-q", "--unshallow", "--no-recurse-submodules")

    def uncommitted(self, tree: Path) -> set[str]:
        """Give the files in which a tree differs from the last commit, ignored ones apart."""
        listing = ("ls-files", "-z", "--modified", "--others", "--exclude-standard")
        where = {"GIT_DIR": str(self.folder / ".git"), "GIT_WORK_TREE": str(tree)}
        with self._unfiltered():
            return set(self.git(*listing, env=where).split("\0")) - {""}

    def commit(self, paths: Collection[str], branch: str) -> str:
        """Commit these files on a new branch. The same work gives the same commit."""
        git, ref = self.git, f"refs/heads/{branch}"
        if git("for-each-ref", ref):
            raise _taken(branch)
        names = b"".join(os.fsencode(path) + b"\0" for path in paths)
        with self._unfiltered():
            git("update-index", "--add", "--remove", "-z", "--stdin", send=names)
            tree = git("write-tree")
        date = git("log", "-1", "--no-show-signature", "--format=%cI")
        who = {**self._author(), "GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date}
        made = git("commit-tree", "--no-gpg-sign", "-pHEAD", tree, send=MESSAGE.encode(), env=who)
        git("update-ref", ref, made)
        git("symbolic-ref", "HEAD", ref)
        return made

    def push(self, commit: str, branch: str) -> None:
        """Create the branch at the source. One that exists is never moved, even forward."""
        ref = f"refs/heads/{branch}"
        there = self.git.remote_commit(ref)
        if there and there != commit:
            raise _taken(branch)
        if not there:
            alone = ("--no-follow-tags", "--no-signed", "--recurse-submodules=no")
            self.git("push", "-q", *alone, "--", self.git.url, f"{commit}:{ref}")

    def _author(self) -> dict[str, str]:
        """The user, if git knows who that is."""
        try:
            self.git("var", "GIT_AUTHOR_IDENT")
            self.git("var", "GIT_COMMITTER_IDENT")
        except GitError:
            tool = {"NAME": "bq2lh", "EMAIL": "bq2lh@localhost"}
            return {f"GIT_{r}_{key}": tool[key] for r in ("AUTHOR", "COMMITTER") for key in tool}
        return {}

    @contextmanager
    def _unfiltered(self) -> Iterator[None]:
        """A repository's `.gitattributes` must not pick a program, such as Git LFS, to run."""
        overrides = self.folder / ".git/info/attributes"
        overrides.parent.mkdir(exist_ok=True)
        overrides.write_bytes(b"* -filter\n")
        try:
            yield
        finally:
            overrides.unlink()


def _taken(branch: str) -> CannotRunError:
    return CannotRunError(f"It has a branch {branch} already. Name a new one with --branch.")
