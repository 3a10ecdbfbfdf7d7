// Lines up a file's two texts. The edits say where they differ, so only those places are compared.

const MOST_PAIRS = 1_000_000;
const breaks = (text) => text.split('\n').length - 1;

/** The index pairs of a longest common subsequence; of very long lists, only their equal ends. */
function common(a, b) {
  let start = 0;
  let end = 0;
  const shorter = Math.min(a.length, b.length);
  while (start < shorter && a[start] === b[start]) start++;
  while (start + end < shorter && a.at(-1 - end) === b.at(-1 - end)) end++;
  const run = (length, i, j) => Array.from({ length }, (_, at) => [i + at, j + at]);
  const middle = commonInside(a.slice(start, a.length - end), b.slice(start, b.length - end));
  return [
    ...run(start, 0, 0),
    ...middle.map(([i, j]) => [start + i, start + j]),
    ...run(end, a.length - end, b.length - end),
  ];
}

function commonInside(a, b) {
  if (a.length * b.length > MOST_PAIRS) return [];
  const best = Array.from({ length: a.length + 1 }, () => new Uint16Array(b.length + 1));
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      best[i][j] =
        a[i] === b[j] ? best[i + 1][j + 1] + 1 : Math.max(best[i + 1][j], best[i][j + 1]);
    }
  }
  const pairs = [];
  for (let i = 0, j = 0; i < a.length && j < b.length;) {
    if (a[i] === b[j]) pairs.push([i++, j++]);
    else if (best[i + 1][j] > best[i][j + 1]) i++;
    else j++;
  }
  return pairs;
}

/** The converted text, and the ranges of lines that its edits touch on each side. */
function applyEdits({ text, edits }) {
  // Edits count characters, of which JavaScript keeps some as two units.
  const characters = /[\ud800-\udbff]/.test(text) && Array.from(text);
  const cut = (start, end) =>
    characters ? characters.slice(start, end).join('') : text.slice(start, end);
  const parts = [];
  const blocks = [];
  let [at, oldLine, newLine] = [0, 0, 0];
  for (const [start, end, written, rule] of edits) {
    const kept = cut(at, start);
    const passed = breaks(kept);
    if (passed || !blocks.length)
      blocks.push({ oldStart: oldLine + passed, newStart: newLine + passed, rules: new Set() });
    oldLine += passed + breaks(cut(start, end));
    newLine += passed + breaks(written);
    Object.assign(blocks.at(-1), { oldEnd: oldLine + 1, newEnd: newLine + 1 }).rules.add(rule);
    parts.push(kept, written);
    at = end;
  }
  return { converted: parts.join('') + cut(at), blocks };
}

/** Rows of {left, right, block}: line indexes, either of which may be null, and the change if any. */
function alignedRows(oldText, newText, blocks) {
  const [oldLines, newLines] = [oldText.split(/\r?\n/), newText.split(/\r?\n/)];
  const rows = [];
  let [left, right] = [0, 0];
  const advance = (leftEnd, rightEnd, block) => {
    while (left < leftEnd || right < rightEnd) {
      rows.push({
        left: left < leftEnd ? left++ : null,
        right: right < rightEnd ? right++ : null,
        block,
      });
    }
  };
  for (const block of blocks) {
    const { oldStart, oldEnd, newStart, newEnd } = block;
    advance(oldStart, newStart);
    for (const [i, j] of common(
      oldLines.slice(oldStart, oldEnd),
      newLines.slice(newStart, newEnd),
    )) {
      advance(oldStart + i, newStart + j, block);
      advance(left + 1, right + 1);
    }
    advance(oldEnd, newEnd, block);
  }
  advance(oldLines.length, newLines.length);
  const last = rows.at(-1);
  if (!last.block && !oldLines[last.left] && rows.length > 1) rows.pop(); // What follows the last line end.
  return rows;
}
