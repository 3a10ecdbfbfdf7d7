// The record that record.py writes, as objects: files, findings and models.

const record = dataOf('migration');
const STATUSES = {
  converted: 'converted',
  unchanged: 'needed no change',
  review: 'to review',
  manual: 'with manual work',
  pending: 'left for a later run',
};
const WORST_FIRST = ['manual', 'review', 'converted', 'pending', 'unchanged'];
const worstFirst = (a, b) => WORST_FIRST.indexOf(a.status) - WORST_FIRST.indexOf(b.status);
const baseName = (path) => path.slice(path.lastIndexOf('/') + 1);
const modelName = (path) => baseName(path).replace(/\.\w+$/, '');
const folderOf = (path) => path.slice(0, path.lastIndexOf('/') + 1);

const kinds = record.kinds.map(([rule, level, message, advice]) => ({
  rule,
  level,
  message,
  advice,
  words: `${rule} ${message}`.toLowerCase(),
}));

function readFile(stored) {
  const file = { ...stored, words: stored.path.toLowerCase() };
  const read = (list = [], accepted = false) =>
    list.map(([at, line, column, row, source = '', untyped = '', hits = [file.path]]) => {
      const kind = kinds[at];
      return {
        file,
        kind,
        level: accepted ? 'accepted' : kind.level,
        line,
        column,
        row,
        source,
        untyped,
        hits,
      };
    });
  file.open = read(stored.open);
  file.findings = [...file.open, ...read(stored.accepted, true), ...read(stored.rewrites)];
  return file;
}

const files = new Map(record.files.map((stored) => [stored.path, readFile(stored)]));
const findings = [...files.values()].flatMap((file) => file.findings);
const openFindings = findings.filter(({ level }) => level === 'manual' || level === 'review');
const filesOf = (some) => new Set(some.map((finding) => finding.file));

/** A model is `manual` if it holds such a finding, or uses a macro or source table that does. */
function readModels() {
  const found = new Map(
    Object.keys(record.graph).map((path) => [
      path,
      {
        path,
        name: modelName(path),
        file: files.get(path) ?? readFile({ path, status: 'unchanged' }),
        status: files.get(path)?.status ?? 'unchanged',
        readers: [],
        work: [],
      },
    ]),
  );
  for (const model of found.values()) {
    model.inputs = [...new Set(record.graph[model.path])]
      .map((path) => found.get(path))
      .filter((input) => input && input !== model);
    for (const input of model.inputs) input.readers.push(model);
  }
  for (const finding of openFindings) {
    for (const model of finding.hits.flatMap((path) => found.get(path) ?? [])) {
      if (finding.level === 'manual') model.work.push(finding);
      model.status = model.work.length ? 'manual' : 'review';
    }
  }
  return found;
}

/** These models, and all that `side` ('readers' or 'inputs') leads to from them. */
function closure(start, side) {
  const found = new Set(start);
  for (const model of found) for (const next of model[side]) found.add(next);
  return found;
}

/** Pairs of a Dataform file and a dbt file that was made from it. */
const translations = record.reach
  .filter(([, line]) => !line)
  .flatMap(([from, , made]) => made.map((to) => [from, to]));
const models = readModels();
const blockedBy = (some) =>
  closure(
    some.flatMap(({ level, hits }) =>
      level === 'manual' ? hits.flatMap((path) => models.get(path) ?? []) : [],
    ),
    'readers',
  );
const blocked = blockedBy(openFindings);
const downstream = (model) => (model.downstream ??= closure([model], 'readers').size - 1);
