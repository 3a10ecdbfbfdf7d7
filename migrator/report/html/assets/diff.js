// A file side by side. Each changed line carries the numbers of the notes that explain it.

const CONTEXT = 3;
const LONGEST_HUNK = 14;
const reasons = new Map(kinds.map((kind) => [kind.rule, kind]).reverse());

function diffOf(file, wantedLine) {
  const { converted, blocks } = applyEdits(file);
  const rows = alignedRows(file.text, converted, blocks);
  const sides = { left: highlight(file.text, file.path), right: highlight(converted, file.path) };
  const added = !file.text;
  const twoSides = !added && blocks.length > 0;
  const only = added ? 'right' : 'left';
  annotate(file, rows, only);
  const wanted = rows.find((row) => row[only] === wantedLine - 1);
  const draw = (row) =>
    h(
      `div.row${row === wanted ? '.target' : ''}`,
      twoSides
        ? sideBySide(row, sides)
        : line(row[only], painted(sides[only][row[only]] ?? []), ''),
      h('span.badges', row.notes.map(badge)),
    );
  const parts = hunksOf(rows, added, wanted);
  const reaches = parts.findIndex((part) => part.rows.includes(wanted)) + 1;
  const titles = twoSides ? ['BigQuery', 'Lakehouse'] : [added ? 'Added' : 'As written'];
  return h(
    `div.diff${twoSides ? '.two' : ''}`,
    h(
      'div.row.titles',
      titles.map((title) => [h('span'), h('span', title)]),
    ),
    paged(
      h('div'),
      parts,
      (part) =>
        part.shown || part.rows.length < CONTEXT ? hunk(part.rows, draw) : gap(part.rows, draw),
      60,
      Math.max(60, reaches + 5),
    ),
  );
}

/** Give each row its notes: the findings on its line, and the rules of the edits that changed it. */
function annotate(file, rows, side) {
  // In a file edited since, only the rewrites still count lines as the original does.
  const placed = file.findings.filter((finding) => !file.edited || finding.level === 'converted');
  const byLine = groupBy(
    placed,
    (finding) => (side === 'right' && finding.row ? finding.row : finding.line) - 1,
  );
  const notes = new Map();
  const note = ({ kind, level }) => {
    const key = `${level} ${kind.words} ${kind.advice}`;
    if (!notes.has(key)) notes.set(key, { ...kind, level, number: notes.size + 1 });
    return notes.get(key);
  };
  const explain = (block) => {
    const inside = [];
    for (let at = block.oldStart; at < block.oldEnd; at++) inside.push(...(byLine.get(at) ?? []));
    return [...block.rules].filter(Boolean).map((rule) => {
      const isIts = (finding) => finding.kind.rule === rule;
      return (
        inside.find(isIts) ??
        file.findings.findLast(isIts) ?? {
          kind: reasons.get(rule) ?? { rule, words: rule, message: '' },
          level: 'converted',
        }
      );
    });
  };
  for (const row of rows) {
    const own = byLine.get(row[side]) ?? [];
    const opens = row.block && !row.block.causes;
    if (opens) row.block.causes = explain(row.block);
    const lacking = (row.block?.causes ?? []).filter(
      (cause) => !own.some(({ kind }) => kind.rule === cause.kind.rule),
    );
    row.notes = [...new Set([...own, ...(opens || !own.length ? lacking : [])].map(note))];
  }
}

/** Runs of rows. Those near a change or note are shown, in pieces that keep the notes in view. */
function hunksOf(rows, showAll, wanted) {
  const near = new Uint8Array(rows.length);
  rows.forEach((row, at) => {
    if (showAll || row.block || row.notes.length || row === wanted)
      near.fill(1, Math.max(at - CONTEXT, 0), at + CONTEXT + 1);
  });
  const parts = [];
  rows.forEach((row, at) => {
    const [last, shown] = [parts.at(-1), Boolean(near[at])];
    const full =
      shown && last?.rows.length >= (row.notes.length ? LONGEST_HUNK : 10 * LONGEST_HUNK);
    if (last?.shown === shown && !full) last.rows.push(row);
    else parts.push({ shown, rows: [row] });
  });
  return parts;
}

function hunk(rows, draw) {
  const notes = [...new Set(rows.flatMap((row) => row.notes))].sort((a, b) => a.number - b.number);
  return h(
    'div.hunk',
    { tabindex: -1 },
    rows.map(draw),
    notes.length > 0 && h('div.notes', notes.map(noteLine)),
  );
}

function gap(rows, draw) {
  const open = () => button.replaceWith(...paged(h('div'), rows, draw, 1000));
  const button = h('button.gap', { onclick: open }, `Show ${count(rows.length, 'unchanged line')}`);
  return button;
}

const badge = (note) =>
  h(`span.badge.${note.level}`, { title: `${note.rule}: ${note.message}` }, note.number);

function noteLine(note) {
  const open = note.level !== 'converted';
  return h(
    `p.note.${note.level}`,
    badge(note),
    h(
      'span',
      open && [pill(note.level), ' '],
      h('a', { href: address('causes', { rule: note.rule }) }, note.rule),
      ' ',
      prose(note.message),
      open && note.advice && h('span.advice', h('b', 'To do: '), prose(note.advice)),
    ),
  );
}

function line(index, content, style) {
  if (index === null) return [h('span.at.none'), h('span.code.none')];
  return [h(`span.at${style}`, index + 1), h(`span.code${style}`, content)];
}

function sideBySide({ left, right, block }, sides) {
  const [before, after] = [sides.left[left] ?? [], sides.right[right] ?? []];
  if (!block) return [line(left, painted(before), ''), line(right, painted(after), '')];
  const pairs = common(
    before.map(([text]) => text),
    after.map(([text]) => text),
  );
  const changedIn = (side) => {
    const kept = new Set(pairs.map((pair) => pair[side]));
    return (at) => left !== null && right !== null && !kept.has(at);
  };
  return [
    line(left, painted(before, changedIn(0)), '.old'),
    line(right, painted(after, changedIn(1)), '.new'),
  ];
}
