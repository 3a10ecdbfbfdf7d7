// Evaluates a Dataform project.
//
// In:  project {modules: {path: JavaScript}, includes, definitions, listings: [path]}
//      run {config: Dataform's projectConfig, now, skip: {path: reason}}
// Out: {actions, errors, exports, varsRead}. Each SQL text is a list of pieces [text, code, line],
//      of which a SQLX placeholder has all three. An action's name stands in it as its key.

const BREAK = "\ufdd4";
const isVar = (key) => typeof key === "string" && !(key in {}) && key !== "toJSON";
const marked = (key) => `\ufdd5${key}\ufdd6`;

function start(project, { config, now, skip }) {
  const actions = [];
  const errors = [];
  const varsRead = new Set();
  const counts = new Map();
  const byName = new Map();
  const host = { running: "", sqlx, run };
  const api = {
    publish: (name, more) => add({ type: "view", name }, more),
    operate: (name, more) => add({ type: "operations", name }, more),
    assert: (name, more) => add({ type: "assertion", name }, more),
    test: (name) => add({ type: "test", name }),
    declare: (more) => add({ type: "declaration" }, more),
    notebook: (more) => add({ type: "notebook", name: stem(more.filename ?? "") }, more),
    getContents: (name) => load(locate(`./${name}`, host.running)).contents,
    jitData() {},
  };
  const vars = new Proxy({ ...config.vars }, { get: (all, key) => (varsRead.add(key), all[key]) });
  const dataform = { ...api, projectConfig: { ...config, vars }, actions };
  const { load, locate } = loader(project, { dataform });
  const stem = (path) => path.split("/").at(-1).split(".")[0];
  const suffixed = (name, suffix) => (name && suffix ? `${name}_${suffix}` : name);
  const prefixed = (prefix, name) => (prefix ? `${prefix}_${name}` : name);

  function add(settings, more) {
    const file = host.running;
    const place = placesOf(new Error()).find(({ path }) => path.startsWith("definitions/"));
    counts.set(file, (counts.get(file) ?? 0) + 1);
    const key = `${file}#${counts.get(file)}`;
    const action = new Action(key, place ?? { path: file, line: 1 }, settings);
    actions.push(action);
    return more?.constructor === Object ? action.config(more) : action.set("query", more);
  }

  function sqlx(settings, blocks) {
    const action = add({ type: settings.type ?? "operations", name: stem(host.running) }, settings);
    for (const [slot, block] of Object.entries(blocks)) {
      action.slots[slot] = [(ctx) => ({ pieces: block(ctx, ctx) })];
    }
  }

  function addListed(path) {
    const types = { incrementalTable: "incremental", operation: "operations" };
    for (const entry of load(path).asJson?.actions ?? []) {
      const [[kind, { filename = "", ...more }]] = Object.entries(entry);
      const action = add({ type: types[kind] ?? kind, name: stem(filename) }, more);
      if (!filename.endsWith(".sql")) continue;
      action.place = { path: locate(`./${filename}`, path), line: 1 };
      action.query(load(action.place.path).query);
    }
  }

  function report(error, place, action) {
    const message = String(error?.message ?? error).slice(0, 300);
    errors.push({ ...place, message, key: action?.key ?? "", cause: placesOf(error)[0] });
  }

  function attempt(path, step, action) {
    host.running = path;
    try {
      if (Object.hasOwn(skip, path)) throw new Error(skip[path]);
      return step();
    } catch (error) {
      const own = placesOf(error).find((place) => place.path === path);
      report(error, own ?? action?.place ?? { path, line: 1 }, action);
    }
  }

  function index(action) {
    const { type, database, schema, name } = action.settings;
    const usual = (type === "assertion" && config.assertionSchema) || config.defaultSchema;
    action.target = {
      database: String(database || config.defaultDatabase || ""),
      schema: String(schema || usual || ""),
      name: String(name),
    };
    if (type === "test") return;
    byName.set(action.target.name, [...(byName.get(action.target.name) ?? []), action]);
  }

  function addChecks(parent) {
    const { schema, name } = parent.target;
    for (const [ending, checks] of checksOf(parent.settings.assertions)) {
      const own = prefixed(config.builtinAssertionNamePrefix, `${schema}_${name}_assertions_${ending}`);
      const settings = { type: "assertion", name: own, parent: parent.key, ...checks };
      const action = new Action(`${parent.key}/${ending}`, parent.place, settings);
      action.config({ tags: parent.settings.tags, disabled: parent.settings.disabled });
      action.needs.push(parent.target);
      actions.push(action);
      index(action);
    }
  }

  // A name that no action has stands for a table that is made elsewhere.
  function find(wanted, asker) {
    const fits = ({ target }) =>
      ["schema", "database"].every((part) => !wanted[part] || wanted[part] === target[part]);
    const found = (byName.get(wanted.name) ?? []).filter(fits);
    const distinct = new Set(found.map(({ target }) => JSON.stringify(target)));
    if (distinct.size > 1) throw new Error(`Several actions are named ${wanted.name}`);
    if (found.length) return found[0];
    const { database, schema, name } = wanted;
    const key = `${asker.key}/${database}.${schema}.${name}`;
    const missing = new Action(key, asker.place, { type: "missing", database, schema, name });
    actions.push(missing);
    index(missing);
    return missing;
  }

  function finalName({ settings, target }) {
    if (settings.type === "declaration" || settings.type === "missing") return target;
    return {
      database: suffixed(target.database, config.databaseSuffix),
      schema: suffixed(target.schema, config.schemaSuffix),
      name: prefixed(config.tablePrefix, target.name),
    };
  }

  function contextOf(action, incremental, named) {
    function written(other) {
      const text = `\`${Object.values(finalName(other)).filter(Boolean).join(".")}\``;
      named.set(text, other.key);
      return text;
    }
    const ctx = {
      config: (more) => (action.config(more), ""),
      ...Object.fromEntries(SETTERS.map((key) => [key, (value) => (action[key](value), "")])),
      resolve: (...name) => written(find(nameOf(...name), action)),
      ref(...name) {
        action.needs.push(nameOf(...name));
        return ctx.resolve(...name);
      },
      self: () => written(action),
      name: () => finalName(action).name,
      schema: () => finalName(action).schema,
      database: () => finalName(action).database,
      when: (condition, then, otherwise = "") => (condition ? then : otherwise),
      incremental: () => incremental,
    };
    return ctx;
  }

  function piecesOf(action, givens, incremental) {
    const named = new Map();
    const ctx = contextOf(action, incremental, named);
    const keyed = (text) =>
      [...named].reduce((done, [name, key]) => done.replaceAll(name, () => marked(key)), text);
    function placeholder([value, code, line]) {
      try {
        return [keyed(`${value()}`), code, line];
      } catch (error) {
        report(error, { path: action.place.path, line });
        return [null, code, line];
      }
    }
    return givens.flatMap((given, n) => {
      const value = typeof given === "function" ? given(ctx) : given;
      const pieces = value?.pieces?.map((p) => (Array.isArray(p) ? placeholder(p) : [p]));
      return [...(n ? [[BREAK]] : []), ...(pieces ?? [[keyed(listed(value).join(BREAK))]])];
    });
  }

  function compile(action) {
    const texts = {};
    // A query may add to the other slots through its context, so it goes first.
    for (const slot of new Set(["query", "where", "pre", "post", ...Object.keys(action.slots)])) {
      if (!action.slots[slot]) continue;
      texts[slot] = piecesOf(action, action.slots[slot], false);
      if (action.settings.type !== "incremental" || slot === "where") continue;
      const before = { pre: [...(action.slots.pre ?? [])], post: [...(action.slots.post ?? [])] };
      texts[`+${slot}`] = piecesOf(action, action.slots[slot], true);
      for (const [key, givens] of Object.entries(before)) action.slots[key]?.splice(givens.length);
    }
    const keyOf = (name) => find(nameOf(name), action).key;
    const inputs = Object.keys(texts).filter((slot) => slot.startsWith("["));
    const { tested, dependOnDependencyAssertions: gated } = action.settings;
    return {
      texts,
      needs: action.needs.map(keyOf),
      gates: action.needs.filter((need) => need.includeDependentAssertions ?? gated).map(keyOf),
      tested: tested ? keyOf(tested) : "",
      inputs: Object.fromEntries(inputs.map((slot) => [keyOf(JSON.parse(slot)), slot])),
    };
  }

  // What a function gives for stand-ins of its arguments, which shows whether it is a template.
  function described(value) {
    if (typeof value !== "function") return typeof value === "object" ? {} : { value };
    const source = String(value);
    if (/\b(for|while|if)\s*\(/.test(source)) return {};
    try {
      const template = value(...Array.from({ length: value.length }, (_, n) => marked(n)));
      return typeof template === "string" ? { source, template } : {};
    } catch {
      return {};
    }
  }

  function run() {
    confine(now);
    globalThis.dataform = dataform;
    const includes = project.includes.map((path) => [path, attempt(path, () => load(path))]);
    for (const [path, exported] of includes) globalThis[stem(path)] = exported;
    Object.assign(globalThis, api);
    for (const path of project.listings) attempt(path, () => addListed(path));
    for (const path of project.definitions) attempt(path, () => load(path));
    const fileOf = ({ key }) => key.slice(0, key.lastIndexOf("#"));
    actions.forEach(index);
    for (const action of [...actions]) attempt(fileOf(action), () => addChecks(action), action);
    const done = [];
    for (const action of actions) {
      const { key, place, target, settings } = action;
      const compiled = attempt(fileOf(action), () => compile(action), action);
      done.push({ key, ...place, target, settings, ...compiled, failed: !compiled });
    }
    const result = { actions: copied(done), errors, exports: {}, varsRead: [...varsRead].filter(isVar) };
    for (const [path, exported] of includes) {
      host.running = path;
      for (const [name, value] of Object.entries(exported ?? {})) {
        result.exports[`${stem(path)}.${name}`] = { path, ...described(value) };
      }
    }
    return JSON.stringify(result, (_, value) => (typeof value === "bigint" ? `${value}` : value));
  }

  return host;
}
