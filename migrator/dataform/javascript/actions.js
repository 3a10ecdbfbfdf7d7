// The objects that publish() and its kin return, which gather an action's config and SQL.

const listed = (value) => (value === undefined || value === null ? [] : [value].flat());
const copied = (value) => (value === undefined ? value : JSON.parse(JSON.stringify(value)));

const SYNONYMS = { dataset: "schema", project: "database", dependencyTargets: "dependencies" };
const SLOTS = {
  query: "query", queries: "query", expect: "query", where: "where",
  preOps: "pre", preOperations: "pre", postOps: "post", postOperations: "post",
};
const FLAGS = ["disabled", "protected", "hasOutput", "hermetic", "materialized"];
const SETTERS = [
  "assertions", "bigquery", "columns", "database", "dataset", "dependencies", "description",
  "jitCode", "schema", "tags", "type", "uniqueKey", ...FLAGS, ...Object.keys(SLOTS),
];

// Any of the ways to name an action, as {database, schema, name}.
function nameOf(...given) {
  const [last, schema, database] = given.flat().reverse();
  if (typeof last !== "object") return { database, schema, name: String(last) };
  return { ...last, schema: last.schema || last.dataset, database: last.database || last.project };
}

class Action {
  constructor(key, place, config) {
    Object.assign(this, { key, place, slots: {}, needs: [], settings: { tags: [] } });
    this.config(config);
  }

  config(config) {
    for (const [key, value] of Object.entries(config)) this.set(key, value);
    return this;
  }

  set(key, value) {
    const { settings, slots } = this;
    if (value === undefined || value === null) return this;
    if (key === "dataset" && settings.type === "test") key = "tested";
    key = SYNONYMS[key] ?? key;
    if (key === "bigquery") return this.config(value);
    if (SLOTS[key] === "pre" || SLOTS[key] === "post") (slots[SLOTS[key]] ??= []).push(value);
    else if (SLOTS[key]) slots[SLOTS[key]] = [value];
    else if (key === "tags") settings.tags = [...new Set([...settings.tags, ...listed(value)])];
    else if (key === "dependencies") this.needs.push(...listed(value).map(dependencyOf));
    else settings[key] = key === "jitCode" || copied(value);
    return this;
  }

  input(name, query) {
    this.slots[JSON.stringify([name].flat())] = [query];
    return this;
  }

  setDependOnDependencyAssertions(value) {
    return this.set("dependOnDependencyAssertions", value);
  }
}

for (const key of SETTERS) {
  Action.prototype[key] = function (value = FLAGS.includes(key) || undefined) {
    return this.set(key, value);
  };
}

function dependencyOf(given) {
  return nameOf(typeof given === "string" ? given.split(".") : given);
}

// A table's `assertions`, as the checks of each assertion that Dataform makes of them.
function checksOf({ uniqueKey, uniqueKeys, nonNull, rowConditions } = {}) {
  const keys = listed(uniqueKey).length ? [uniqueKey] : (uniqueKeys ?? []);
  const checks = keys.map((key, n) => [`uniqueKey_${n}`, { unique: listed(key.uniqueKey ?? key) }]);
  const rows = { nonNull: listed(nonNull), conditions: listed(rowConditions) };
  return rows.nonNull.length + rows.conditions.length ? [...checks, ["rowConditions", rows]] : checks;
}
