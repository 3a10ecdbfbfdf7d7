// The models: a map of them all, and the lineage of the one that is chosen.

function graphView() {
  if (!models.size)
    return h(
      'p.empty',
      'This report has no model graph: no model was read, or an earlier run read them and its report is gone.',
    );
  const listed = [...models.values()]
    .filter((model) => fileMatches(model.file, model.status, model.work))
    .sort(
      (a, b) =>
        isNamed(b.file) - isNamed(a.file) ||
        worstFirst(a, b) ||
        (a.work.length && downstream(b) - downstream(a)),
    );
  const chosen = models.get(state.model) ?? listed[0];
  if (!chosen) return nothingFound('models');
  const entry = (model) =>
    listEntry(
      model.status,
      model.name,
      rulesOf(model.work) || folderOf(model.path),
      model.work.length ? `${number(downstream(model))} downstream` : '',
      within('graph', { model: model.path }),
      model === chosen,
    );
  const small = models.size <= MOST_DRAWN_WHOLE;
  const around = new Set(
    small ? models.values() : [...chosen.inputs, ...closure([chosen], 'readers')],
  );
  const lit = state.model ? around : filtering() && closure(listed, 'readers');
  return split(count(listed.length, 'model'), listed, chosen, entry, [
    !small && modelMap(chosen, lit),
    h('article.card.file', aboutModel(chosen), lineage(around, chosen), small && legend()),
  ]);
}

const rulesOf = (work) => [...new Set(work.map((finding) => finding.kind.rule))].join(', ');

function aboutModel(model) {
  const blockers = [...closure([model], 'inputs')].filter(
    (input) => input !== model && input.work.length,
  );
  const link = (other) => h('a', { href: within('graph', { model: other.path }) }, other.name);
  const work = [...groupBy(model.work, (finding) => finding.kind).values()];
  return [
    h(
      'header',
      pill(model.status),
      h('h3', model.name),
      h(
        'span.faint',
        `${count(downstream(model), 'model')} downstream${model.work.length && downstream(model) ? ', which it blocks' : ''}`,
      ),
      files.has(model.path) &&
        h('a.push', { href: address('files', { file: model.path }) }, 'Open the file'),
    ),
    h(
      'div.about',
      work.map(([{ kind, file, line }]) =>
        h(
          'p',
          h('b', kind.rule),
          ' ',
          prose(kind.message),
          ' ',
          h(
            'a',
            { href: address('files', { file: file.path, line }) },
            `${baseName(file.path)}:${line}`,
          ),
        ),
      ),
      blockers.length > 0 &&
        h(
          'p',
          `Waits for ${count(blockers.length, 'model')} upstream: `,
          blockers.slice(0, 5).map((other, at) => [at > 0 && ', ', link(other)]),
          blockers.length > 5 ? ' and others.' : '.',
        ),
    ),
  ];
}

/** One square a model, in bands by distance from the sources. All but the `lit` ones fade. */
function modelMap(chosen, lit) {
  const square = (model) =>
    h(
      `a.square.${model.status}${blocked.has(model) ? '.blocked' : ''}${lit && !lit.has(model) ? '.faded' : ''}`,
      {
        href: within('graph', { model: model.path }),
        title: model.name,
        tabindex: -1,
        'aria-current': model === chosen && 'true',
      },
    );
  const bands = columnsOf(new Set(models.values())).map((band) =>
    h(
      'div.band',
      band.sort((a, b) => worstFirst(a, b) || blocked.has(b) - blocked.has(a)).map(square),
    ),
  );
  return h(
    'section.card.file',
    h(
      'header',
      h('h3', `${number(blocked.size)} of ${count(models.size, 'model')} wait for manual work`),
      h('span.faint', 'One square a model. Inputs lie to the left of their readers.'),
    ),
    h(
      'div.map',
      { 'aria-hidden': 'true', style: `--rows:${Math.ceil(Math.sqrt(models.size) / 2.2)}` },
      bands,
    ),
    legend(),
  );
}

function legend() {
  const there = new Set([...models.values()].map((model) => model.status));
  return h(
    'p.legend',
    WORST_FIRST.filter((status) => there.has(status)).map((status) =>
      h('span', h(`span.square.${status}`), STATUSES[status]),
    ),
    blocked.size > 0 && h('span', h('span.square.unchanged.blocked'), 'blocked from upstream'),
  );
}
