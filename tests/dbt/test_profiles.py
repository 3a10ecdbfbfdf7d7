"""Profiles: every login method, anchors, secrets, and the one written for a project with none."""

import pytest

from migrator.dbt.profiles import LOGIN, WORKSPACE
from migrator.dbt.yaml_text import read_yaml
from tests.dbt.repository import Repository, profile

CONVERTED = {"type": "clickzetta", **LOGIN, "workspace": WORKSPACE, "schema": "d", "threads": 2}


def outputs(text):
    return read_yaml(text)["shop"]["outputs"].data


@pytest.mark.parametrize(
    ("login", "secrets"),
    [
        (["method: oauth", "scopes:", "  - a", "location: EU"], set()),
        (["method: service-account", "keyfile: /keys/a.json", "timeout_seconds: 3"], set()),
        (["method: oauth-secrets", "refresh_token: r-1", "client_secret: 's 2'"], {"r-1", "s 2"}),
        (["token: \"{{ env_var('T') }}\""], set()),
        (["token: \"{{ env_var('T', 't-1') }}\""], {"t-1"}),
        (["keyfile_json:", "  type: service_account", "  private_key: |", "    k1"], {"k1"}),
        (["# token: old-1"], {"old-1"}),
    ],
)
def test_login_methods(login, secrets):
    lines = ["type: bigquery", "project: p-1", *login, "dataset: d", "threads: 2"]
    text = "shop:\n  outputs:\n    dev:\n" + "".join(f"      {line}\n" for line in lines)
    repository = Repository({"profiles.yml": text}).rewrite()
    assert outputs(repository["profiles.yml"]) == {"dev": CONVERTED}
    assert repository.draft.secrets.get("profiles.yml", set()) == secrets
    assert repository.findings() == []


def test_anchors_comments_and_other_warehouses_survive():
    duck = "    duck: {type: duckdb, database: a-b, retries: *tries}\n"
    text = (
        "shop:\n  outputs:\n    dev: &dev\n      method: oauth # ours\n      type: bigquery\n"
        "      retries: &tries 2\n      project: a-dev\n      dataset: d\n"
        "    prod:\n      <<: *dev\n      project: a-prod\n      priority: batch\n" + duck
    )
    after = Repository({"ci/profiles.yml": text}).rewrite()["ci/profiles.yml"]
    shared = {"type": "clickzetta", **LOGIN, "retries": 2, "schema": "d"}
    assert outputs(after)["dev"] == {**shared, "workspace": "a_dev"}
    assert outputs(after)["prod"] == {**shared, "workspace": "a_prod"}
    assert "# ours" in after
    assert after.endswith("      <<: *dev\n      workspace: a_prod\n" + duck)


@pytest.mark.parametrize(
    "output",
    [
        "{method: oauth, dataset: d, threads: 2, type: bigquery}",
        "{type: bigquery, method: oauth, database: p-1, schema: d, threads: 2, location: EU}",
        "{threads: 2, dataset: d, type: bigquery, method: oauth}",
        "\n      threads: 2\n      dataset: d\n      type: bigquery\n      method: oauth",
    ],
)
def test_layouts(output):
    repository = Repository({"profiles.yml": f"shop:\n  outputs:\n    dev: {output}"}).rewrite()
    assert outputs(repository["profiles.yml"]) == {"dev": CONVERTED}


def test_a_lost_cost_limit_is_reported():
    text = profile("p-1").replace("dataset", "maximum_bytes_billed: 9, dataset")
    findings = Repository({"profiles.yml": text}).rewrite().findings()
    assert findings == [("bigquery-profile", "profiles.yml", 3)]


def test_the_secrets_of_a_broken_profile_are_still_known():
    repository = Repository({"profiles.yml": "outputs: [\n  token: t-1\n"}).rewrite()
    assert repository.draft.secrets == {"profiles.yml": {"t-1"}}
    assert [rule for rule, *_ in repository.findings()] == ["unreadable-file"]


def test_a_missing_profile_is_written_with_every_named_target():
    repository = Repository(
        {
            "models/a.sql": "{% if target.name in ('prod', 'ci') and x == 'no' %}{% endif %}",
            ".github/workflows/a.yml": "run: dbt build --target nightly",
        }
    ).rewrite()
    written = outputs(repository["profiles.yml"])
    assert list(written) == ["dev", "ci", "nightly", "prod"]
    assert len({output["schema"] for output in written.values()}) == 4
    assert repository.findings() == [("missing-profile", "profiles.yml", 1)]
    assert "CLICKZETTA_WORKSPACE" in repository.draft.next_steps[0]


def test_a_package_gets_no_profile():
    assert Repository({"dbt_project.yml": "name: lib"}).rewrite().draft.created == {}
