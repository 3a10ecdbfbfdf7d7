"""Input past a limit costs one file a finding, under a cap on memory and processor time."""

import json
import subprocess
import sys

import pytest

resource = pytest.importorskip("resource", reason="Only POSIX can cap a process.")

LEVELS = "\n".join(f"l{n}: &l{n} [{', '.join([f'*l{n - 1}'] * 9)}]" for n in range(1, 12))
CASES = "".join(f"{{% elif k == {n} %}} countif(a{n}) " for n in range(600))
PAST_A_LIMIT = {
    "calls.sql": "select " + "abs(" * 5000 + "1" + ")" * 5000,
    "blocks.sql": "{% if a %}" * 5000 + "select 1" + "{% endif %}" * 5000,
    "branches.sql": f"select {{% if k == -1 %}} 1 {CASES}{{% endif %}}",
    "code.sql": "select {{ f(" + "[" * 5000 + "'abs(a)'" + "]" * 5000 + ") }}",
    "huge.sql": "select 1" + " " * 21_000_000,
    "bomb.yml": f"l0: &l0 [a]\n{LEVELS}\n",
    "deep.yml": "a: " + "[" * 50_000 + "]" * 50_000,
}
SIXTY = " ".join(
    f"{{% if var('v{n}', 0) %}} countif(a{n}) as n{n}, {{% endif %}}" for n in range(60)
)
CHAIN = 400


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    root = tmp_path_factory.mktemp("limits")
    models = root / "models"
    models.mkdir()
    (root / "dbt_project.yml").write_text("name: shop\nprofile: shop\n")
    chain = {f"m{n}.sql": f"select * from {{{{ ref('m{n - 1}') }}}}" for n in range(1, CHAIN)}
    ordinary = {
        "sixty.sql": f"select {SIXTY} 1 as one from t",
        "m0.sql": "select 1.5e0 as x",
        "a_last.sql": f"select cast(x as int64) as n from {{{{ ref('m{CHAIN - 1}') }}}}",
    }
    for name, text in {**PAST_A_LIMIT, **chain, **ordinary}.items():
        (models / name).write_text(text)
    (models / "loop.sql").symlink_to("loop.sql")
    (models / "around").symlink_to(models)
    command = [sys.executable, "-m", "migrator", "convert", root, "--format", "json"]
    run = subprocess.run(command, capture_output=True, preexec_fn=capped, check=False)
    assert run.returncode == 1, run.stderr
    return models, {file["path"]: file["status"] for file in json.loads(run.stdout)["files"]}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_a_file_past_a_limit_stays_and_is_reported(name, project):
    models, statuses = project
    assert statuses[f"models/{name}"] == "manual"
    assert (models / name).read_text() == PAST_A_LIMIT[name]


def test_a_link_to_itself_is_reported(project):
    assert project[1]["models/loop.sql"] == "manual"


def test_sixty_independent_conditions_convert(project):
    models, statuses = project
    assert statuses["models/sixty.sql"] == "converted"
    assert (models / "sixty.sql").read_text().count("count_if(") == 60


def test_a_type_comes_down_a_long_chain_of_models(project):
    assert "cast(round(x) as bigint)" in (project[0] / "a_last.sql").read_text()
