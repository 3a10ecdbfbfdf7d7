// Draws some models as boxes and lines, inputs to the left of their readers.

const BOX = { width: 196, height: 34, across: 240, down: 42 };
const MOST_IN_A_COLUMN = 12;
const MOST_DRAWN_WHOLE = 40;

/** Put each model one column past the last of its inputs. Those in a cycle share a final column. */
function columnsOf(some) {
  const waiting = new Map(
    [...some].map((model) => [model, model.inputs.filter((input) => some.has(input)).length]),
  );
  const columns = [];
  let ready = [...some].filter((model) => !waiting.get(model));
  while (ready.length) {
    columns.push(ready);
    for (const model of ready) waiting.delete(model);
    ready = ready
      .flatMap((model) => model.readers)
      .filter(
        (reader) =>
          waiting.has(reader) && waiting.set(reader, waiting.get(reader) - 1).get(reader) === 0,
      );
  }
  return waiting.size ? [...columns, [...waiting.keys()]] : columns;
}

function lineage(some, chosen, most = MOST_IN_A_COLUMN) {
  const spots = new Map();
  const boxes = [];
  const columns = columnsOf(some);
  const at = (x, y) => `left:${x}px;top:${y}px;width:${BOX.width}px;height:${BOX.height}px`;
  columns.forEach((column, index) => {
    const x = index * BOX.across;
    const shown = column
      .sort((a, b) => worstFirst(a, b) || b.readers.length - a.readers.length)
      .slice(0, most);
    const height = (model) =>
      Math.min(...model.inputs.map((input) => spots.get(input)?.y ?? 1e9), 1e9);
    shown
      .sort((a, b) => height(a) - height(b))
      .forEach((model, row) => {
        spots.set(model, { x, y: row * BOX.down, chosen: model === chosen });
        boxes.push(
          h(
            `a.box.${model.status}${blocked.has(model) ? '.blocked' : ''}`,
            {
              href: within('graph', { model: model.path }),
              style: at(x, row * BOX.down),
              title: model.path,
              'aria-current': model === chosen && 'true',
            },
            dot(model.status),
            h('span', breakable(model.name)),
          ),
        );
      });
    if (column.length > most) {
      const onclick = () => drawing.replaceWith(lineage(some, chosen, most * 5));
      boxes.push(
        h(
          'button.box',
          { style: at(x, most * BOX.down), onclick },
          `and ${number(column.length - most)} more`,
        ),
      );
    }
  });
  const rows = Math.min(Math.max(...columns.map((column) => column.length)), most + 1);
  const size = { width: (columns.length - 1) * BOX.across + BOX.width, height: rows * BOX.down };
  const crowded = some.size > MOST_DRAWN_WHOLE;
  const drawing = h(
    'div.lineage',
    h('div', h('svg', size, edges(spots, crowded)), boxes),
    crowded &&
      h(
        'p.faint',
        'Only lines between neighbouring columns are drawn. Choose a model to see all of its inputs.',
      ),
  );
  return drawing;
}

function edges(spots, crowded) {
  const drawn = (from, to) => from && (!crowded || to.chosen || to.x - from.x === BOX.across);
  return [...spots].flatMap(([model, to]) =>
    model.inputs
      .filter((input) => drawn(spots.get(input), to))
      .map((input) => {
        const from = spots.get(input);
        const [x1, y1, y2] = [from.x + BOX.width, from.y + BOX.height / 2, to.y + BOX.height / 2];
        const bend = (BOX.across - BOX.width) / 2;
        return h(blocked.has(input) ? 'path.blocked' : 'path', {
          d: `M${x1} ${y1}C${x1 + bend} ${y1} ${to.x - bend} ${y2} ${to.x} ${y2}`,
        });
      }),
  );
}
