// What `bq2lh verify` found, when it has been run.

const verification = dataOf('verification');
const RESULTS = ['different', 'failed', 'skipped', 'same'];
const VERIFIED = { models: 'Models', seeds: 'Seeds', tests: 'Tests' };
const resultsOf = (kind) => (Array.isArray(verification?.[kind]) ? verification[kind] : []);
const resultsNamed = (kind, result) => resultsOf(kind).filter((item) => item.result === result);

function verificationBrief() {
  if (!verification)
    return h(
      'p',
      prose(
        'Not verified yet. `bq2lh verify` runs the original and the converted project on local engines, and compares their rows.',
      ),
    );
  if (verification.unreadable)
    return h('p', prose('`.bq2lh/verify.json` cannot be read. Run `bq2lh verify` again.'));
  const figures = RESULTS.map((result) => [result, resultsNamed('models', result).length]).filter(
    ([, n]) => n,
  );
  return [
    h(
      'p.named',
      h('a', { href: '#verify' }, `Verified ${count(resultsOf('models').length, 'model')}`),
      figures.map(([result, n]) => pill(result, `${number(n)} ${result}`)),
    ),
    staleNotice(),
  ];
}

/** What verify found wrong belongs beside the answer. */
function verificationAlarm() {
  const wrong = Object.keys(VERIFIED).flatMap((kind) => [
    ...resultsNamed(kind, 'different'),
    ...resultsNamed(kind, 'failed'),
  ]);
  return (
    wrong.length > 0 &&
    h(
      'p.notice.different',
      h(
        'a',
        { href: '#verify' },
        `${count(wrong.length, 'check')} differed or failed when the project was last verified.`,
      ),
    )
  );
}

function staleNotice() {
  return (
    verification.stale === true &&
    h('p.notice.review', prose('Files have changed since. Run `bq2lh verify` again.'))
  );
}

function verifyView() {
  if (!verification || verification.unreadable) return h('div.empty', verificationBrief());
  const parts = [...RESULTS]
    .reverse()
    .map((status) => ({ status, label: status, n: resultsNamed('models', status).length }));
  return [
    h(
      'h1',
      `${number(parts[0].n)} of ${count(resultsOf('models').length, 'model')} gave the same rows`,
    ),
    h(
      'p.lead',
      verification.engine === 'live'
        ? 'The original ran on Google’s reference evaluator, and the converted project on the Lakehouse.'
        : 'The original ran on Google’s reference evaluator and the converted project on a stand-in, not on BigQuery or a Lakehouse.',
    ),
    staleNotice(),
    resultsOf('notices').map((notice) => h('p.notice', prose(notice))),
    h('div.card.padded.totals', tally(parts)),
    Object.entries(VERIFIED)
      .filter(([kind]) => resultsOf(kind).length)
      .map(([kind, title]) => [
        h('h2', title),
        paged(
          h('div.card'),
          RESULTS.flatMap((result) => resultsNamed(kind, result)),
          resultCard,
          100,
        ),
      ]),
    resultsOf('inputs').length > 0 && [
      h('h2', 'Inputs'),
      table(
        ['Table', 'Rows from', 'Rows', 'Columns whose type was guessed'],
        resultsOf('inputs').map(({ name, origin, rows, guessed }) => [
          name,
          origin,
          rows,
          Object.entries(guessed ?? {})
            .map((column) => column.join(' '))
            .join(', '),
        ]),
        [2],
      ),
    ],
  ];
}

function resultCard({ name, result, reason, path, rows, rules, columns, examples }) {
  return h(
    'div.result',
    h(
      'div.named',
      pill(result),
      files.has(path)
        ? h('a.stop', { href: address('files', { file: path }) }, name)
        : h('b.stop', { tabindex: -1 }, name),
      rows > 0 && h('span.faint.push', count(rows, 'row')),
    ),
    (reason && h('p.faint', prose(reason))) || null,
    examples?.length > 0 && differingRows(columns ?? [], examples),
    result !== 'same' &&
      rules?.length > 0 &&
      h(
        'p.links',
        h('span.faint', 'Rules applied here:'),
        rules.map((rule) => h('a', { href: address('causes', { rule }) }, rule)),
      ),
  );
}

function differingRows(columns, examples) {
  const shown = (value) =>
    value === null ? 'NULL' : typeof value === 'object' ? JSON.stringify(value) : String(value);
  const cells = (side, row, other) => [
    h('span.faint', side),
    ...(row
      ? row.map((value, at) =>
          h(
            other && JSON.stringify(other[at]) === JSON.stringify(value) ? 'span' : 'mark',
            shown(value),
          ),
        )
      : [h('i', 'no such row')]),
  ];
  return h(
    'div.rows',
    table(
      ['', ...columns],
      examples.flatMap(({ expected, actual }) => [
        cells('Original', expected, actual),
        cells('Converted', actual, expected),
      ]),
    ),
  );
}
