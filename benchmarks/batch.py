"""Times `bq2lh batch` on 20 and 200 small repositories, as folders and as git URLs."""

import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing import bq2lh

PROJECT = Path(__file__).parent.parent / "fixtures/events/before"
GIT = ("git", "-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com")


def main(scratch: Path) -> None:
    repository = shutil.copytree(PROJECT, scratch / "repository")
    for arguments in (["init", "-q"], ["add", "."], ["commit", "-q", "-m", "Start"]):
        subprocess.run([*GIT, *arguments], cwd=repository, check=True)
    folders = [shutil.copytree(PROJECT, scratch / f"folder{n}") for n in range(200)]
    urls = [shutil.copytree(repository, scratch / f"git{n}").as_uri() for n in range(200)]
    print("| Sources | First run | Largest process | Run again |\n|---|---|---|---|")
    for kind, sources in (("folders", folders), ("git URLs", urls)):
        for count in (20, 200):
            arguments = ("batch", *sources[:count], "--out", scratch / f"{count} {kind}")
            first, again = bq2lh(*arguments), bq2lh(*arguments)
            figures = f"{first.seconds:.1f} s | {first.megabytes:.0f} MB | {again.seconds:.1f} s"
            print(f"| {count} {kind} | {figures} |")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(Path(folder))
