// What a script can reach: the project's own files through require(), and a clock that stands still.

function loader(project, globals) {
  const cache = new Map();
  const folderOf = (path) => path.split("/").slice(0, -1).join("/");

  function normalized(path) {
    const parts = [];
    for (const part of path.split("/")) {
      if (part === ".." && parts.length && parts.at(-1) !== "..") parts.pop();
      else if (part && part !== ".") parts.push(part);
    }
    return parts.join("/");
  }

  function locate(name, from) {
    const path = normalized(name.startsWith(".") ? `${folderOf(from)}/${name}` : name);
    const endings = ["", ".js", ".json", ".sqlx", "/index.js"];
    const candidates = endings.map((ending) => normalized(path + ending));
    const found = candidates.find((candidate) => Object.hasOwn(project.modules, candidate));
    if (found) return found;
    throw new Error(`${name} is no file of the project, and packages are not loaded`);
  }

  function load(path) {
    if (cache.has(path)) return cache.get(path).exports;
    const module = { exports: {} };
    const require = (name) =>
      name === "@dataform/core" ? { session: globals.dataform } : load(locate(name, path));
    const head = "(function (exports, require, module, __filename, __dirname) {";
    const source = `${head}${project.modules[path]}\n})\n//# sourceURL=file:${encodeURI(path)}`;
    cache.set(path, module);
    try {
      (0, eval)(source).call(module.exports, module.exports, require, module, path, folderOf(path));
    } catch (error) {
      cache.delete(path);
      throw error;
    }
    return module.exports;
  }

  return { load, locate };
}

// The places in the project's files that led to an error, innermost first.
function placesOf(error) {
  const frames = [...String(error?.stack).matchAll(/file:(\S+?):(\d+):\d+/g)];
  return frames
    .map(([, path, line]) => ({ path: decodeURI(path), line: Number(line) }))
    .filter(({ path }) => path.endsWith(".js"));
}

function confine(now) {
  // Buffers are outside the heap, where the limit on memory does not reach.
  for (const name of Object.getOwnPropertyNames(globalThis)) {
    if (/.Array$|Buffer$|^(WebAssembly|Atomics|Temporal)$/.test(name)) delete globalThis[name];
  }
  const nothing = () => {};
  Object.assign(globalThis, {
    global: globalThis,
    console: new Proxy({}, { get: () => nothing }),
    setTimeout: nothing,
    Date: new Proxy(Date, {
      construct: (type, given, as) => Reflect.construct(type, given.length ? given : [now], as),
      apply: (type) => String(new type(now)),
      get: (type, key) => (key === "now" ? () => now : type[key]),
    }),
  });
  Error.stackTraceLimit = 50;
  let seed = now % 2147483647;
  Math.random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
}
