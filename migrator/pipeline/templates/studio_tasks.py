"""Sets up, or tears down, the Studio tasks in tasks.json. Either can be run again.

Each dynamic table gets a refresh task, and a draft that holds its DDL. Table names and DDL come
from dbt's manifest, so run `dbt compile` on the target just before. No table is dropped.
"""

import argparse
import json
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
PAGE_SIZE = 100
NEVER_DEPLOYED = 10


class StudioError(Exception):
    pass


class Studio:
    """cz-cli's task commands. A dry run prints them, as for an empty workspace, and runs none."""

    def __init__(self, profile: str | None, dry_run: bool) -> None:
        self.options = ["--format", "json", *([f"--profile={profile}"] if profile else [])]
        self.dry_run = dry_run

    def run(self, *arguments: object) -> Any:
        command = ["task", *map(str, arguments), *self.options]
        if self.dry_run:
            print(shlex.join(["cz-cli", *command]))
            return None
        program = shutil.which("cz-cli")
        if not program:
            raise StudioError("cz-cli is not on the PATH.")
        done = subprocess.run(
            [program, *command], stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8"
        )
        try:
            data = json.loads(done.stdout)["data"]
            succeeded = not (isinstance(data, dict) and data.get("executed") is False)
        except (ValueError, KeyError, TypeError):
            succeeded = False
        if done.returncode or not succeeded:
            said = (done.stdout + done.stderr).strip()
            raise StudioError(f"cz-cli {shlex.join(command)} failed: {said}")
        return data

    def listing(self, *arguments: object) -> list[Any]:
        rows: list[Any] = []
        while not self.dry_run:
            number = len(rows) // PAGE_SIZE + 1
            page = self.run(*arguments, "--page", number, "--page-size", PAGE_SIZE)
            rows += page
            if len(page) < PAGE_SIZE:
                break
        return rows

    def folder(self, name: str) -> Any:
        """Folders are made at the root: only there does cz-cli find one again reliably."""
        folders = self.listing("list-folders", "--parent", 0)
        return next((folder["id"] for folder in folders if folder["name"] == name), None)

    def tasks(self, folder: object) -> dict[str, Any]:
        """Tasks are addressed by id, as cz-cli takes a partial match of a name in any folder."""
        return {task["task_name"]: task for task in self.listing("list", "--parent", folder)}

    def save(self, folder_name: str, contents: dict[str, str]) -> dict[str, Any]:
        """Create the tasks that are missing, give all their SQL, and return their ids."""
        folder = self.folder(folder_name)
        if folder is None:
            self.run("create-folder", folder_name, "--parent", 0)
            folder = self.folder(folder_name) or f"<{folder_name}>"
        ids = {name: task["task_id"] for name, task in self.tasks(folder).items()}
        for name, sql in contents.items():
            if name not in ids:
                made = self.run("create", name, "--type", "SQL", "--folder", folder)
                ids[name] = int(made["id"]) if made else f"<{name}>"
            self.save_content(ids[name], sql)
        return ids

    def save_content(self, task: object, sql: str) -> None:
        if self.dry_run:
            self.run("save-content", task, f"--content={sql.strip()}")
            return
        # A file, as compiled SQL can be longer than a command line.
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "task.sql")
            file.write_text(sql, encoding="utf-8")
            self.run("save-content", task, "--file", file)

    def remove(self, folder_name: str, names: list[str]) -> None:
        folder = f"<{folder_name}>" if self.dry_run else self.folder(folder_name)
        if folder is None:
            return
        tasks = {n: {"task_id": f"<{n}>"} for n in names} if self.dry_run else self.tasks(folder)
        for task in [tasks.pop(name) for name in names if name in tasks]:
            if task.get("task_edit_state") != NEVER_DEPLOYED:
                try:
                    self.run("undeploy", task["task_id"], "-y")
                except StudioError as error:  # If it is in fact deployed, the delete fails too.
                    print(error, file=sys.stderr)
            self.run("delete", task["task_id"], "-y")
        if tasks:
            print(f"{folder_name} stays, as it holds other tasks: {', '.join(tasks)}")
        else:
            self.run("delete-folder", folder, "-y")


def ddl_name(task: dict[str, Any]) -> str:
    return "create_" + str(task["name"]).removeprefix("refresh_")


def statements(project: dict[str, Any]) -> tuple[dict[str, str], dict[str, str]]:
    """Give the SQL of the refresh tasks, and of the DDL drafts, by task name."""
    manifest, nodes = HERE / project["manifest"], {}
    if manifest.is_file():
        for node in json.loads(manifest.read_text(encoding="utf-8"))["nodes"].values():
            if (node["resource_type"], node["package_name"]) == ("model", project["name"]):
                nodes[node["original_file_path"].replace("\\", "/")] = node
    refreshes, drafts = {}, {}
    for task in project["tasks"]:
        node = nodes.get(task["model"], {})
        # A manifest from before the migration has BigQuery's names and SQL.
        node = node if node.get("config", {}).get("materialized") == "dynamic_table" else {}
        table = node.get("relation_name") or task["table"]
        if table.startswith("<"):
            raise StudioError(f"Only dbt knows the schema of {task['model']}: run dbt compile.")
        sql = (HERE / task["file"]).read_text(encoding="utf-8")
        refreshes[task["name"]] = sql.replace(task["table"], table)
        if query := node.get("compiled_code"):
            drafts[ddl_name(task)] = f"CREATE DYNAMIC TABLE {table} AS\n{query.strip()}\n;\n"
    if missing := len(refreshes) - len(drafts):
        print(f"{missing} DDL drafts are left out: run dbt compile first.", file=sys.stderr)
    return refreshes, drafts


def set_up(studio: Studio, project: dict[str, Any], cron: str | None, cluster: str | None) -> None:
    refreshes, drafts = statements(project)
    if drafts:
        studio.save(f"{project['name']}_ddl", drafts)
    ids = studio.save(f"{project['name']}_refresh", refreshes)
    place = [f"--vc={cluster}"] if cluster else []
    for task in project["tasks"]:
        own = ids[task["name"]]
        if cron:
            studio.run("save-cron", own, "--cron", cron, *place)
        inputs = [{"taskId": ids[name], "taskName": name} for name in task["after"]]
        after = ["replace", "--dep-tasks", json.dumps(inputs)] if inputs else ["clear"]
        # It waits for its own last run, as two refreshes of one table must not overlap.
        policy = ["--self-depends", 1, "--rerun-property", 1]
        studio.run("save-config", own, "--deps", *after, *policy, *place)
        if cron:
            studio.run("deploy", own, "-y")
    state = f"deployed at {cron}" if cron else "drafts, as they have no schedule (see --cron)"
    if not studio.dry_run:
        print(f"{project['name']}: {len(refreshes)} refresh tasks are {state}.")


def tear_down(studio: Studio, project: dict[str, Any]) -> None:
    tasks = project["tasks"][::-1]
    studio.remove(f"{project['name']}_refresh", [task["name"] for task in tasks])
    studio.remove(f"{project['name']}_ddl", [ddl_name(task) for task in tasks])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["setup", "teardown"])
    parser.add_argument("--dry-run", action="store_true", help="print the commands, and run none")
    parser.add_argument("--profile", help="cz-cli's profile")
    parser.add_argument("--vcluster", help="the cluster that runs the refreshes")
    parser.add_argument("--cron", help="a schedule in cz-cli's form, such as '0 30 2 * * ? *'")
    given = parser.parse_args()
    studio = Studio(given.profile, given.dry_run)
    try:
        for project in json.loads((HERE / "tasks.json").read_text(encoding="utf-8"))["projects"]:
            if given.action == "setup":
                set_up(studio, project, given.cron or project["cron"], given.vcluster)
            else:
                tear_down(studio, project)
    except (StudioError, OSError) as error:
        print(error, file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
