"""Whatever the dependencies look like, the tasks that stay run in the order that they had."""

import random

import pytest

from migrator.changes.findings import Rule
from migrator.changes.patch import Patch
from migrator.pipeline.airflow.editor import Editor
from migrator.pipeline.airflow.script import Script
from migrator.pipeline.airflow.steps import find_steps, task_id
from migrator.pipeline.airflow.tidy import tidy
from tests.pipeline.fake_airflow import Loaded

NAMES = "abcdefg"
HEAD = "from airflow.models.baseoperator import chain\nfrom x import AnyOperator\n\n"


def without(text, going):
    script = Script("dags/d.py", Patch(text))
    editor = Editor(script)
    for step in find_steps(script):
        if task_id(script, step) in going:
            editor.remove(step, Rule("test", ""))
    editor.finish()
    assert tidy(script, editor.new_imports, is_dag=True)
    return script.patch.result()


def dag(*statements):
    tasks = (f"{name} = AnyOperator(task_id='{name}')\n" for name in NAMES)
    return HEAD + "".join(tasks) + "\n".join(statements) + "\n"


def random_statement(chance):
    names, links = sorted(chance.sample(NAMES, chance.randint(2, 6))), []
    while names:
        may_be_list = len(names) > 2 and not (links and links[-1][0] == "[")
        size = chance.choice([1, 1, 2]) if may_be_list else 1
        links.append(names[0] if size == 1 else f"[{', '.join(names[:size])}]")
        names = names[size:]
    forms = [" >> ".join(links), " << ".join(links[::-1]), f"chain({', '.join(links)})"]
    forms += ["(\n    " + "\n    >> ".join(links) + "\n)", f"{links[-1]}.set_upstream({links[-2]})"]
    return chance.choice(forms)


@pytest.mark.parametrize("seed", range(60))
def test_the_order_of_the_other_tasks_is_kept(seed):
    chance = random.Random(seed)
    text = dag(*(random_statement(chance) for _ in range(chance.randint(1, 4))))
    going = set(chance.sample(NAMES, chance.randint(1, 5)))
    before, after = Loaded(text), Loaded(without(text, going))
    staying = set(NAMES) - going
    assert {name for name, task in after.tasks.items() if task.kind == "AnyOperator"} == staying
    assert after.order(staying) == before.order(staying)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("a >> b >> c", "a >> c"),
        ("a >> [b, c] >> d", "a >> [c] >> d"),
        ("a >> b\nb >> c", "a >> c"),
        ("chain(\n    a,\n    b,\n)\nb >> c >> d", "c >> d\na >> c"),
    ],
)
def test_a_task_leaves_no_trace(before, after):
    assert without(dag(before), {"b"}).endswith(f"task_id='g')\n{after}\n")


@pytest.mark.parametrize(
    "statements",
    [
        "[a, c] >> b >> [d, e]",
        "(a >> b) >> c",
        "a >> b\nprint(b)",
        "a >> b\nnext_task = 'b'",
        "for t in [a, b]:\n    t >> c",
    ],
)
def test_a_task_that_cannot_go_does_nothing(statements):
    result = without(dag(statements), {"b"})
    assert "b = EmptyOperator(\n    task_id='b',\n)" in result and result.endswith(
        statements + "\n"
    )


def test_the_last_task_of_a_group_stays_so_that_the_group_still_orders_others():
    group = "with TaskGroup('load') as load:\n    x = AnyOperator(task_id='x')\n"
    result = without(dag(group + "    x >> AnyOperator(task_id='y')", "a >> load >> b"), {"x", "y"})
    assert "task_id='x'" not in result and "EmptyOperator(\n        task_id='y'" in result
