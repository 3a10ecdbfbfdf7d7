"""Stands in for cz-cli's task commands, with their flags, their answers and their traps.

Its workspace is the JSON file that FAKE_CZ_STATE names.
"""

import argparse
import json
import os
import sys
from pathlib import Path

DRAFT, SAVED, PUBLISHED = 10, 20, 100
PAGES = {"--page": {"type": int, "default": 1}, "--page-size": {"type": int, "default": 10}}
PARENT = {"--parent": {"type": int, "default": 0}}
YES = {"-y": {"action": "store_true"}}
PLACE = {"--vc": {}, "--schema": {}}
FLAGS = {
    "list-folders": {**PAGES, **PARENT},
    "list": {**PAGES, **PARENT, "--like": {}},
    "create-folder": {"name": {}, **PARENT},
    "create": {
        "name": {},
        "--type": {"required": True, "choices": ["SQL"]},
        "--folder": {"required": True, "type": int},
    },
    "save-content": {"task": {"type": int}, "--file": {}, "--content": {}},
    "save-cron": {"task": {"type": int}, "--cron": {"required": True}, **PLACE},
    "save-config": {
        "task": {"type": int},
        "--deps": {"choices": ["keep", "replace", "clear"]},
        "--dep-tasks": {"type": json.loads},
        "--self-depends": {"type": int, "choices": [0, 1]},
        "--rerun-property": {"type": int, "choices": [1, 2, 3]},
        **PLACE,
    },
    "deploy": {"task": {"type": int}, **YES},
    "undeploy": {"task": {"type": int}, **YES},
    "delete": {"task": {"type": int}, **YES},
    "delete-folder": {"folder": {"type": int}, **YES},
}


class RefusedError(Exception):
    pass


def require(condition, code):
    if not condition:
        raise RefusedError(code)


def parse(arguments):
    group, command, *rest = arguments
    require(group == "task" and command in FLAGS, "USAGE_ERROR")
    parser = argparse.ArgumentParser(allow_abbrev=False)
    for flag, options in {
        **FLAGS[command],
        "--profile": {},
        "--format": {"choices": ["json"]},
    }.items():
        parser.add_argument(flag, **options)
    return command, parser.parse_args(rest)


def run(state, arguments):
    command, given = parse(arguments)
    if getattr(given, "y", True) is False:
        return {"executed": False}
    folders, tasks = state["folders"], state["tasks"]
    if hasattr(given, "task"):
        task = next((task for task in tasks if task["task_id"] == given.task), None)
        require(task, "TASK_NOT_FOUND")
        return change(tasks, task, command, given) or {}
    if command.startswith("list"):
        rows = (
            [t for t in tasks if t["folder_id"] == given.parent] if command == "list" else folders
        )
        return rows[(given.page - 1) * given.page_size :][: given.page_size]
    if command == "delete-folder":
        require(all(task["folder_id"] != given.folder for task in tasks), "FOLDER_NOT_EMPTY")
        state["folders"] = [folder for folder in folders if folder["id"] != given.folder]
        return {}
    state["last_id"] += 1
    if command == "create-folder":
        if same := [folder for folder in folders if folder["name"] == given.name]:
            return {"id": same[0]["id"], "existing": True}
        folders.append({"id": state["last_id"], "name": given.name})
        return state["last_id"]
    require(any(folder["id"] == given.folder for folder in folders), "FOLDER_NOT_FOUND")
    names = [task["task_name"] for task in tasks if task["folder_id"] == given.folder]
    require(given.name not in names, "DUPLICATE_TASK")
    task = {"task_id": state["last_id"], "task_name": given.name, "folder_id": given.folder}
    tasks.append({**task, "task_edit_state": DRAFT, "after": []})
    return {"id": state["last_id"]}


def change(tasks, task, command, given):
    live = {other["task_id"] for other in tasks if other["task_edit_state"] == PUBLISHED}
    if command == "save-content":
        require(bool(given.file) != bool(given.content), "INVALID_ARGUMENTS")
        task["sql"] = given.content or Path(given.file).read_text(encoding="utf-8")
    elif command == "save-cron":
        require(len(given.cron.split()) in (5, 6, 7), "INVALID_CRON")
        task.update(cron=given.cron, vc=given.vc)
    elif command == "save-config":
        task.setdefault("cron", "0 00 00 * * ? *")
        task["self_depends"] = given.self_depends
        if given.deps in ("replace", "clear"):
            named = {(other["task_id"], other["task_name"]) for other in tasks}
            inputs = given.dep_tasks if given.deps == "replace" else []
            require(all((i["taskId"], i["taskName"]) in named for i in inputs), "INVALID_ARGUMENTS")
            task["after"] = [i["taskId"] for i in inputs]
    elif command == "deploy":
        require("cron" in task and "sql" in task, "NO_SCHEDULE_CONFIG")
        require(live.issuperset(task["after"]), "UPSTREAM_NOT_DEPLOYED")
        task["task_edit_state"] = PUBLISHED
    elif command == "undeploy":
        require(task["task_id"] in live, "NOT_DEPLOYED")
        waiting = [o for o in tasks if o["task_id"] in live and task["task_id"] in o["after"]]
        require(not waiting, "DOWNSTREAM_IS_DEPLOYED")
        task["task_edit_state"] = SAVED
    else:
        require(task["task_id"] not in live, "UNDEPLOY_FIRST")
        tasks.remove(task)


def main():
    file = Path(os.environ["FAKE_CZ_STATE"])
    state = json.loads(file.read_text(encoding="utf-8"))
    try:
        print(json.dumps({"data": run(state, sys.argv[1:])}))
    except RefusedError as error:
        print(json.dumps({"error": {"code": str(error)}}))
        sys.exit(2)
    file.write_text(json.dumps(state), encoding="utf-8")


if __name__ == "__main__":
    main()
