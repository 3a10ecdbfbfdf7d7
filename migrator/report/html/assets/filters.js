// What is on show lives in the address, so that Back works and a link can be passed on.

const FILTERS = ['q', 'level', 'rule', 'folder'];
let state = {};

function readAddress() {
  const [view, query] = location.hash.slice(1).split('?');
  state = { ...Object.fromEntries(new URLSearchParams(query)), view };
  state.terms = (state.q ?? '').toLowerCase().split(/\s+/).filter(Boolean);
}

function address(view, settings = {}) {
  const query = String(new URLSearchParams(Object.entries(settings).filter(([, value]) => value)));
  return `#${view}${query && '?'}${query}`;
}

/** An address that keeps the filters. */
function within(view, settings = {}) {
  return address(view, {
    ...Object.fromEntries(FILTERS.map((name) => [name, state[name]])),
    ...settings,
  });
}

const filtering = () => FILTERS.some((name) => state[name]);
const inFolder = (file) => file.path.startsWith(state.folder ?? '');

const isNamed = (file) => state.terms.every((term) => file.words.includes(term));
const textOf = (file) =>
  (file.searched ??= [file.text, ...(file.edits ?? []).map((edit) => edit[2])]
    .join(' ')
    .toLowerCase());

function findingMatches({ file, kind, level, source, untyped }, anyLevel = false) {
  return (
    (anyLevel || !state.level || level === state.level) &&
    (!state.rule || kind.rule === state.rule) &&
    inFolder(file) &&
    state.terms.every(
      (term) =>
        file.words.includes(term) ||
        kind.words.includes(term) ||
        `${source} ${untyped}`.toLowerCase().includes(term),
    )
  );
}

/** Among files and models, the level is that of the whole file. */
function fileMatches(file, status = file.status, more = []) {
  if (!inFolder(file)) return false;
  if (state.level === 'accepted') return file.findings.some((finding) => findingMatches(finding));
  if (state.level && status !== state.level) return false;
  if (
    !state.rule &&
    state.terms.every((term) => file.words.includes(term) || textOf(file).includes(term))
  )
    return true;
  return [...file.findings, ...more].some((finding) => findingMatches(finding, true));
}

function setUpFilters(onChange) {
  const folders = new Set();
  for (const path of files.keys()) {
    for (let at = path.indexOf('/'); at >= 0; at = path.indexOf('/', at + 1))
      folders.add(path.slice(0, at + 1));
  }
  const levels = new Set(
    [...files.values()].map((file) => file.status).concat(findings.map((f) => f.level)),
  );
  const offer = (id, all, values) =>
    fill(
      byId(id),
      h('option', { value: '' }, all),
      values.map((value) => h('option', { value }, value)),
    );
  offer(
    'level',
    'All levels',
    [...WORST_FIRST, 'accepted'].filter((level) => levels.has(level)),
  );
  offer('rule', 'All rules', [...new Set(kinds.map((kind) => kind.rule))].sort());
  offer('folder', 'All folders', [...folders].sort());
  const apply = (settings) => {
    history.replaceState(null, '', address(state.view, settings));
    onChange();
  };
  byId('filters').addEventListener('input', () =>
    apply(Object.fromEntries(FILTERS.map((name) => [name, byId(name).value]))),
  );
  byId('clear').addEventListener('click', () => apply({}));
}

function showFilters() {
  for (const name of FILTERS)
    if (byId(name).value !== (state[name] ?? '')) byId(name).value = state[name] ?? '';
  byId('clear').hidden = !filtering();
}

const nothingFound = (what) =>
  h('p.empty', filtering() ? `No ${what} match these filters.` : `There are no ${what}.`);
