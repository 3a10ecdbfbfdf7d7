"""What `verify` found."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any, Final, Literal

FORMAT = 1
Outcome = Literal["same", "different", "skipped", "failed"]
SAME: Final = "same"
DIFFERENT: Final = "different"
SKIPPED: Final = "skipped"
FAILED: Final = "failed"  # Only of a test: it fails, though not for the conversion's sake.


@dataclass
class Example:
    """A row on which the two sides differ. One side is None where it has no such row."""

    expected: list[Any] | None
    actual: list[Any] | None


@dataclass
class Check:
    """The verdict on one model, snapshot, seed or test."""

    name: str
    result: Outcome = SAME
    reason: str = ""
    path: str = ""
    rows: int = 0  # How many the original gave.
    rules: list[str] = field(default_factory=list)  # Those applied in its files, if it differs.
    columns: list[str] = field(default_factory=list)  # Those of the examples.
    examples: list[Example] = field(default_factory=list)

    def remark(self, sentence: str) -> None:
        self.reason = f"{self.reason} {sentence}".strip()


@dataclass
class Input:
    name: str
    origin: str  # data, seed, unit tests or generated.
    rows: int
    guessed: dict[str, str] = field(default_factory=dict)  # The types that nobody declared.


@dataclass
class Verification:
    engine: str  # What ran the converted project.
    models: list[Check] = field(default_factory=list)
    seeds: list[Check] = field(default_factory=list)
    tests: list[Check] = field(default_factory=list)
    inputs: list[Input] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)

    @property
    def checks(self) -> list[Check]:
        return [*self.seeds, *self.models, *self.tests]

    @property
    def passed(self) -> bool:
        return all(check.result in (SAME, SKIPPED) for check in self.checks)

    def conceal(self, secrets: Iterable[str]) -> None:
        """Take secrets out of the messages, which quote dbt and the engines."""
        for secret in secrets:
            self.notices = [notice.replace(secret, "*****") for notice in self.notices]
            for check in self.checks:
                check.reason = check.reason.replace(secret, "*****")

    def to_json(self) -> str:
        return json.dumps({"version": FORMAT, **asdict(self)}, indent=1) + "\n"
