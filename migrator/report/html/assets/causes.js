// Findings grouped by cause, so that one fix clears many.

const causeKey = (rule, level) => `${level}:${rule}`;
const largestFirst = (groups) => [...groups].sort(([, a], [, b]) => b.length - a.length);

/** What needs a person, then all that a catalog settles, then the rest. */
function causesOf(some) {
  const byRule = some.filter(({ untyped, level }) => !untyped || level !== 'review');
  const found = [...groupBy(byRule, ({ kind, level }) => causeKey(kind.rule, level))].map(
    ([key, group]) => {
      const [[{ rule, message, advice }]] = largestFirst(groupBy(group, (finding) => finding.kind));
      const { level } = group[0];
      return {
        key,
        untyped: false,
        title: rule,
        level,
        message,
        advice,
        group,
        blocks: blockedBy(group).size,
        files: filesOf(group).size,
      };
    },
  );
  const untyped = some.filter((finding) => finding.untyped && finding.level !== 'accepted');
  if (untyped.length) found.push(catalogCause(untyped));
  const order = ['manual', 'review', 'accepted', 'converted'];
  return found.sort(
    (a, b) =>
      order.indexOf(a.level) - order.indexOf(b.level) ||
      b.untyped - a.untyped ||
      b.blocks - a.blocks ||
      b.files - a.files ||
      (a.key < b.key ? -1 : 1),
  );
}

function catalogCause(group) {
  const columns = new Set(group.map((finding) => finding.untyped)).size;
  return {
    key: 'untyped',
    untyped: true,
    title: `${count(columns, 'column')} of unknown type`,
    level: 'review',
    message: `A catalog would settle ${number(group.length)} of ${count(openFindings.length, 'open finding')}.`,
    advice: record.catalog,
    group,
    blocks: 0,
    files: filesOf(group).size,
  };
}

function extent(cause) {
  return h(
    'div.extent',
    cause.blocks > 0 && h('b', `blocks ${count(cause.blocks, 'model')}`),
    h('span.faint', `${count(cause.group.length, 'place')} in ${count(cause.files, 'file')}`),
  );
}

const SECTIONS = {
  manual: ['Needs a person', 'Left as written, or dropped with a loss.'],
  review: ['To review', 'Will run, but may differ.'],
  accepted: ['Accepted', 'By bq2lh.yml or by a comment.'],
  converted: ['Converted', 'Rewritten, with the same results.'],
};

function causesView() {
  const found = causesOf(findings.filter((finding) => findingMatches(finding)));
  if (!found.length) return nothingFound('findings');
  return [...groupBy(found, (cause) => cause.level)].map(([level, group]) => [
    h('h2', SECTIONS[level][0], ' ', h('span.aside', SECTIONS[level][1])),
    h(
      'div.card',
      group.map((cause) => causeCard(cause, found.length === 1 || cause.key === state.open)),
    ),
  ]);
}

function causeCard(cause, open) {
  const summary = [
    h(
      'div',
      h('div.named', dot(cause.level), h('b', cause.title)),
      h('p.faint', prose(cause.message)),
    ),
    extent(cause),
  ];
  const card = folded(
    'details.cause',
    summary,
    () => h('div.inside', cause.untyped ? byColumn(cause) : byMessage(cause)),
    open,
  );
  card.firstChild.classList.add('stop');
  card.classList.toggle('target', cause.key === state.open);
  return card;
}

function byMessage({ group, title, level, blocks }) {
  const byAdvice = largestFirst(groupBy(group, (finding) => finding.kind.advice));
  return [
    byAdvice.map(([advice, some]) => [
      advice && h(`p.notice.${level}`, h('b', 'To do: '), prose(advice)),
      paged(
        h('div'),
        largestFirst(groupBy(some, (finding) => finding.kind)),
        ([kind, its]) =>
          h(
            'div.why',
            its.length < group.length &&
              h('p', prose(kind.message), ' ', h('span.faint', count(its.length, 'place'))),
            places(its),
          ),
        20,
        8,
      ),
    ]),
    h(
      'p.links',
      h('a', { href: within('files', { rule: title, level: '' }) }, 'Go through the files'),
      blocks > 0 &&
        h('a', { href: address('graph', { rule: title, level }) }, 'See what it blocks'),
      h('span.faint', 'More on this rule: ', h('code', `bq2lh explain ${title}`)),
    ),
  ];
}

function byColumn({ group, advice }) {
  const column = ([name, its]) =>
    folded(
      'details.column',
      [h('code', name), ' ', h('span.faint', count(its.length, 'place'))],
      () =>
        [...groupBy(its, (finding) => finding.kind)].map(([kind, some]) =>
          h('div.why', h('p', h('b', kind.rule), ' ', prose(kind.message)), places(some)),
        ),
    );
  return [
    h(
      'p.notice.review',
      h('b', 'To do: '),
      prose(advice),
      prose(' For a few columns, a `data_type` in YAML does the same.'),
    ),
    paged(h('div'), largestFirst(groupBy(group, (finding) => finding.untyped)), column, 100, 20),
  ];
}

/** Where some findings are, those that block the most models first. */
function places(some) {
  const ranked = some
    .map((finding) => [finding, blockedBy([finding]).size])
    .sort((a, b) => b[1] - a[1]);
  return paged(
    h('div.places'),
    ranked,
    ([{ file, kind, line, source, hits }, blocks]) =>
      h(
        'a.place',
        {
          href: within('files', { rule: kind.rule, level: '', file: file.path, line }),
          title: file.path,
        },
        h('span', `${file.path.split('/').slice(-2).join('/')}:${line}`),
        h(
          'code',
          source.trim() || folderOf(file.path),
          hits.length > 0 &&
            hits[0] !== file.path &&
            h('i', `  for ${modelName(hits[0])}${hits.length > 1 ? ' and others' : ''}`),
        ),
        h('span.faint', blocks > 0 && `blocks ${number(blocks)}`),
      ),
    100,
    6,
  );
}
