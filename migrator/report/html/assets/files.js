// The list of files, and the one that is being read.

const ABSENT = {
  secret: 'This file may hold a secret, so its text is left out of the report.',
  data: 'This file holds data, so its text is left out of the report.',
  removed: 'The conversion removes this file, which it had added and no longer needs.',
  unread: 'This run did not convert this file, and no earlier report holds its text.',
};

function filesView() {
  const listed = [...files.values()]
    .filter((file) => fileMatches(file))
    .sort((a, b) => isNamed(b) - isNamed(a) || worstFirst(a, b));
  const chosen = files.get(state.file) ?? listed[0];
  if (!chosen) return nothingFound('files');
  const entry = (file) =>
    listEntry(
      file.status,
      baseName(file.path),
      folderOf(file.path),
      file.open.length ? `${number(file.open.length)} open` : '',
      within('files', { file: file.path }),
      file === chosen,
    );
  return split(count(listed.length, 'file'), listed, chosen, entry, fileView(chosen));
}

/** A list beside the item that is chosen in it. */
function split(title, listed, chosen, entry, content) {
  const list = paged(h('div'), listed, entry, 200, Math.max(200, listed.indexOf(chosen) + 50));
  return h(
    'div.split',
    h('nav.card.list', { 'aria-label': title, onkeydown: arrowKeys }, h('h3', title), list),
    h('div.chosen', content),
  );
}

function arrowKeys(event) {
  const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!by) return;
  event.preventDefault();
  step('.entry', by);
}

function listEntry(status, name, below, figure, href, current) {
  return h(
    'a.entry.stop',
    {
      href,
      tabindex: current ? 0 : -1,
      'aria-current': current && 'true',
      title: `${name}\n${below}`,
    },
    dot(status),
    h('span.name', breakable(name)),
    h('span.below', below || './'),
    h('span.faint', figure),
  );
}

function fileView(file) {
  const hasText = file.text !== undefined;
  const model = models.get(file.path);
  const apart = hasText
    ? file.findings.filter(({ level }) => file.edited && level !== 'converted')
    : file.findings;
  return h(
    'article.card.file',
    h(
      'header',
      pill(file.status),
      h('h3', h('span.faint', folderOf(file.path)), baseName(file.path)),
      model &&
        h(
          'a.push',
          { href: address('graph', { model: file.path }) },
          downstream(model)
            ? `${count(downstream(model), 'model')} downstream`
            : 'Show in the graph',
        ),
    ),
    hasText && !file.edited && openLines(file),
    counterparts(
      'Translated into',
      translations.filter(([from]) => from === file.path).map(([, to]) => to),
    ),
    counterparts(
      'Translated from',
      translations.filter(([, to]) => to === file.path).map(([from]) => from),
    ),
    file.edited &&
      h(
        'p.notice',
        'This file was edited after its conversion. Open findings are on its present lines; the diff shows the conversion.',
      ),
    !hasText &&
      h(
        'p.empty',
        ABSENT[file.absent] ??
          (file.status === 'pending'
            ? 'This file is left for a later run.'
            : 'Nothing in this file had to change.'),
      ),
    paged(
      h('div'),
      [...groupBy(apart, ({ kind, level }) => `${level} ${kind.words}`).values()],
      findingsApart,
    ),
    hasText && diffOf(file, Number(state.line)),
  );
}

/** A way to what is open, which may lie far below the first change. */
function openLines(file) {
  const groups = [...groupBy(file.open, ({ kind, level }) => `${level} ${kind.rule}`)].sort(
    ([a], [b]) => (a < b ? -1 : 1),
  );
  return (
    groups.length > 0 &&
    h(
      'p.links.jumps',
      groups.map(([, [{ kind, level, line }, ...others]]) =>
        h(
          'a',
          { href: within('files', { file: file.path, line }) },
          dot(level),
          ` ${kind.rule}, line ${line}`,
          others.length > 0 && ` and ${number(others.length)} more`,
        ),
      ),
    )
  );
}

function counterparts(title, paths) {
  return (
    paths.length > 0 &&
    h(
      'p.notice.links',
      title,
      [...new Set(paths)].map((path) => h('a', { href: address('files', { file: path }) }, path)),
    )
  );
}

function findingsApart(group, at) {
  const quoted = (finding) =>
    h(
      'div.row',
      line(finding.line - 1, painted(highlight(finding.source, finding.file.path)[0]), ''),
    );
  return h(
    'div.diff.hunk',
    { tabindex: -1 },
    paged(
      h('div'),
      group.filter((finding) => finding.source),
      quoted,
    ),
    h('div.notes', noteLine({ ...group[0].kind, level: group[0].level, number: at + 1 })),
  );
}
