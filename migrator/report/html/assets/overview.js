// The first view: how much is done, what needs a person, and what to do first.

const FIRST_CAUSES = 5;

function overview() {
  const byStatus = groupBy(files.values(), (file) => file.status);
  const parts = Object.entries(STATUSES).map(([status, label]) => ({
    status,
    label,
    n: byStatus.get(status)?.length,
    href: address('files', { level: status }),
  }));
  return [
    h('h1', record.verdict[0]),
    h('p.lead', record.verdict[1]),
    verificationAlarm(),
    record.notices.map((notice) => h('p.notice', prose(notice))),
    h('div.card.padded.totals', tally(parts)),
    whatToDoFirst(),
    h(
      'div.halves',
      record.steps.length > 0 &&
        h(
          'section',
          h('h2', 'To run it on the Lakehouse'),
          h(
            'ol.card.padded.steps',
            record.steps.map((step) => h('li', prose(step))),
          ),
        ),
      h(
        'section',
        h('h2', 'How far this is checked'),
        h(
          'div.card.padded',
          verificationBrief(),
          record.notes.map((note) => h('p.faint', prose(note))),
        ),
      ),
    ),
    h(
      'div.tables',
      Object.entries(record.tables)
        .filter(([, rows]) => rows.length > 1)
        .map(([title, [header, ...rows]]) =>
          folded('details', [h('b', title), ' ', h('span.faint', count(rows.length, 'row'))], () =>
            table(
              header,
              rows.map((row) => row.map(prose)),
            ),
          ),
        ),
    ),
    h('p.faint', `Made by bq2lh ${record.bq2lh}.`),
  ];
}

function whatToDoFirst() {
  const all = causesOf(openFindings);
  if (!all.length) return null;
  const first = all.filter((cause, at) => at < FIRST_CAUSES || cause.untyped);
  return [
    h('h2', 'What to do first'),
    h(
      'ol.card.first',
      first.map((cause) =>
        h(
          'li',
          h(
            'a.stop',
            { href: address('causes', { open: cause.key }) },
            h(
              'div',
              h('div.named', pill(cause.level), h('b', cause.title)),
              h('p', prose(cause.message), ' ', h('span.faint', prose(cause.advice))),
            ),
            extent(cause),
          ),
        ),
      ),
    ),
    all.length > first.length &&
      h('p', h('a', { href: '#causes' }, `See all ${number(all.length)} causes`)),
  ];
}
