// The first view: how much is done, what needs a person, and what to do first.

const FIRST_CAUSES = 5;

function overview() {
  const byStatus = groupBy(files.values(), (file) => file.status);
  const totals = Object.fromEntries(Object.keys(STATUSES).map((key) => [key, byStatus.get(key)?.length ?? 0]));
  const parts = Object.entries(STATUSES).map(([status, label]) =>
    ({ status, label, n: totals[status], href: address('files', { level: status }) }));
  return [
    h('h1', headline(totals)),
    h('p.lead', verdict(totals)),
    record.notices.map((notice) => h('p.notice', prose(notice))),
    h('div.card.padded.totals', tally(parts)),
    whatToDoFirst(),
    h('div.halves',
      record.steps.length > 0 && h('section', h('h2', 'To run it on the Lakehouse'),
        h('ol.card.padded.steps', record.steps.map((step) => h('li', prose(step))))),
      h('section', h('h2', 'How far this is checked'),
        h('div.card.padded', verificationBrief(), record.notes.map((note) => h('p.faint', prose(note)))))),
    h('div.tables', Object.entries(record.tables).filter(([, rows]) => rows.length > 1).map(([title, [header, ...rows]]) =>
      folded('details', [h('b', title), ' ', h('span.faint', count(rows.length, 'row'))],
        () => table(header, rows.map((row) => row.map(prose)))))),
    h('p.faint', `Made by bq2lh ${record.bq2lh}.`),
  ];
}

function headline({ converted, unchanged }) {
  const ready = converted + unchanged;
  if (ready === files.size) return files.size === 1 ? 'The one file is ready' : `All ${number(ready)} files are ready`;
  return `${number(ready)} of ${count(files.size, 'file')} ${ready === 1 ? 'is' : 'are'} ready`;
}

function verdict({ manual, review, pending }) {
  const blocks = blocked.size ? `, blocking ${number(blocked.size)} of ${count(models.size, 'model')}` : '';
  return [
    manual ? `${count(manual, 'file')} ${manual === 1 ? 'needs' : 'need'} a person${blocks}.` : 'Nothing has to be rewritten by hand.',
    review && `${count(review, 'file')} will run, but may give other results.`,
    pending && `${count(pending, 'file')} ${pending === 1 ? 'is' : 'are'} left for a later run.`,
  ].filter(Boolean).join(' ');
}

function whatToDoFirst() {
  const all = causesOf(openFindings);
  if (!all.length) return null;
  const first = all.filter((cause, at) => at < FIRST_CAUSES || cause.untyped);
  return [
    h('h2', 'What to do first'),
    h('ol.card.first', first.map((cause) => h('li',
      h('a.stop', { href: address('causes', { open: cause.key }) },
        h('div', h('div.named', pill(cause.level), h('b', cause.title)),
          h('p', prose(cause.message), ' ', h('span.faint', prose(cause.advice)))),
        extent(cause))))),
    all.length > first.length && h('p', h('a', { href: '#causes' }, `See all ${number(all.length)} causes`)),
  ];
}
