"""The patch gives the tree that converting in place gives."""

import random

import pytest

from migrator.changes.diff import changes, plan_diff
from migrator.changes.secrets import Secrets
from tests.changes.toy import PROJECT, SECRET, Folder

AWKWARD = {
    "models/no end.sql": "select at(1)",
    "models/crlf.sql": "-- x\r\nselect WIDE,\r\n at(1)\r\nfrom t\r\n",
    "models/bom.sql": "\ufeffselect at(1)\n",
    "models/größe 表/é.sql": "select 'é',\n at(1)\n\n\n\n\n\n\n\n\n-- at(2)\nlast",
    "models/cr.sql": "select\rat(1)\rfrom t\r",
    "models/odd.sql": "a\x0c b\u2028\n\nat(1) helper\n",
    "models/empty.sql": "",
}


@pytest.mark.parametrize("in_subfolder", [False, True])
def test_git_apply_gives_the_same_tree(project, tmp_path, in_subfolder):
    Folder(project.root, AWKWARD)
    twin = Folder(tmp_path / "repo/twin", {**PROJECT, **AWKWARD})
    (Folder(tmp_path / "repo", {}) if in_subfolder else twin).git("init")
    for dynamic_tables in (True, False):
        patch, withheld = plan_diff(twin.plan(dynamic_tables=dynamic_tables))
        twin.commit() if not in_subfolder else Folder(tmp_path / "repo", {}).commit()
        twin.git("apply", send=patch)
        project.convert(dynamic_tables=dynamic_tables)
        assert (twin.tree(), withheld) == (project.tree(), [])
    assert project["models/bom.sql"] == "\ufeffselect at(2)\n"
    assert project["models/crlf.sql"] == "-- x\r\nselect one,\r\n  two,\r\n at(2)\r\nfrom t\r\n"


def test_secrets_reach_neither_patch_nor_lock_nor_findings(project):
    project["profiles.yml"] = f"token: {SECRET}\n"
    project["models/near.sql"] = f"select at(1),\n farm('{SECRET}')\n"
    project["models/url.sql"] = "-- postgres://me:hunter2@db/x\nselect at(1)\n"
    plan = project.plan()
    patch, withheld = plan_diff(plan)
    assert withheld == ["models/near.sql", "models/url.sql", "profiles.yml"]
    assert SECRET not in patch.decode() + repr(plan) + repr(plan.findings)
    project.git("init")
    project.git("apply", send=patch)
    assert [file.path for file in project.convert().writes] == withheld


@pytest.mark.parametrize(
    ("path", "line", "is_secret"),
    [
        ("dag.py", 'connect(password="hunter")', True),
        ("dag.py", 'API_KEY = "a1b2c3d4e5"', True),
        ("dag.py", "password = os.environ['PASSWORD']", False),
        ("ci.yml", "  DB_PASSWORD: hunter", True),
        ("p.yml", "password: \"{{ env_var('P') }}\"", False),
        ("p.yml", "keyfile: /keys/service-account-1.json", False),
        ("seeds.yml", "  access_token: varchar", False),
        ("seeds.yml", "  password: string", False),
        ("m.sql", "where token = 'a1b2c3d4e5'", False),
    ],
)
def test_secrets_that_no_rewriter_named(path, line, is_secret):
    assert Secrets().shown_by(path, line) is is_secret


@pytest.mark.parametrize(("length", "kinds"), [(12, 4), (60, 50), (900, 3), (900, 400)])
def test_changes_turn_the_old_lines_into_the_new(length, kinds):
    chance = random.Random(length * kinds)
    for _ in range(40):
        old = [b"%d" % chance.randrange(kinds) for _ in range(chance.randrange(length))]
        new = [
            line if chance.random() < 0.9 else b"%d" % chance.randrange(kinds * 2)
            for line in old
            for _ in range(chance.choice([0, 1, 1, 1, 1, 1, 1, 2]))
        ]
        rebuilt = list(old)
        for a, b, c, d in reversed(list(changes(old, new))):
            rebuilt[a:b] = new[c:d]
        assert rebuilt == new


def test_long_repetitive_file_shows_only_its_changed_lines():
    old, new = [b"same", b"old"] * 20_000, [b"same", b"new", b"more"] * 20_000
    assert sum(change.old_end - change.old_start for change in changes(old, new)) == 20_000
