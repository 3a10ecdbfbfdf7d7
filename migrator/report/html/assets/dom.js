// Builds elements. Text only ever becomes a text node, so nothing in it is taken for markup.

const UNSEEN = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g;

/** Spell out the characters that are invisible or would reorder a line. */
function plain(text) {
  return String(text).replace(UNSEEN, (c) => '\\u' + c.charCodeAt(0).toString(16).padStart(4, '0'));
}

/** h('a.pill', {href}, child, ...): the attributes may be left out, and children may be lists. */
function h(spec, ...rest) {
  const [tag, ...classes] = spec.split('.');
  const element = ['svg', 'path'].includes(tag)
    ? document.createElementNS('http://www.w3.org/2000/svg', tag)
    : document.createElement(tag);
  if (classes.length) element.setAttribute('class', classes.join(' '));
  for (const [name, value] of Object.entries(rest[0]?.constructor === Object ? rest.shift() : {})) {
    if (name.startsWith('on')) element.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) element.setAttribute(name, value);
  }
  return append(element, rest);
}

function append(parent, children) {
  for (const child of [children].flat(Infinity)) {
    if (child instanceof Node) parent.append(child);
    else if (child != null && child !== false) parent.append(plain(child));
  }
  return parent;
}

function fill(parent, ...children) {
  parent.replaceChildren();
  return append(parent, children);
}

const byId = (id) => document.getElementById(id);
const dataOf = (id) => JSON.parse(byId(id).textContent);
const number = (n) => n.toLocaleString('en-US');
const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? '' : 's'}`;
const dot = (status) =>
  h(`span.dot.${status}`, { title: status, role: 'img', 'aria-label': status });
const pill = (status, text = status) => h(`span.pill.${status}`, text);

/** A sentence in which `code spans` are the only markup. */
function prose(text) {
  return String(text)
    .split(/`([^`]+)`/)
    .map((part, odd) => (odd % 2 ? h('code', part) : part));
}

/** A name that may wrap after its underscores. */
const breakable = (name) => name.split(/(?<=_)(?!_)/).map((part) => [part, h('wbr')]);

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

/** Fill `list` a page at a time, so that its length does not decide how long that takes. */
function paged(list, items, render, size = 50, first = size) {
  let shown = 0;
  const button = h('button.more', { onclick: () => show(size, true) });
  function show(more, focus) {
    const fresh = items.slice(shown, (shown += more)).map(render);
    append(list, fresh);
    button.hidden = shown >= items.length;
    button.textContent = `Show more (${number(items.length - shown)} left)`;
    if (focus) (fresh[0].matches('a') ? fresh[0] : fresh[0].querySelector('a, summary'))?.focus();
  }
  show(first, false);
  return [list, button];
}

/** A disclosure whose content is made when it is first opened. */
function folded(spec, summary, content, open = false) {
  const details = h(spec, { open: open && '' }, h('summary', summary));
  if (open) return append(details, content());
  details.addEventListener('toggle', () => append(details, content()), { once: true });
  return details;
}

function table(header, rows, numeric = []) {
  const cells = (tag, row) =>
    h(
      'tr',
      row.map((cell, at) => h(tag + (numeric.includes(at) ? '.number' : ''), cell)),
    );
  const [body, more] = paged(h('tbody'), rows, (row) => cells('td', row), 100);
  return h('div.card.scrolls', h('table.table', h('thead', cells('th', header)), body), more);
}

/** A bar of shares, and its figures. Each part is {status, n, label, href}. */
function tally(parts) {
  const there = parts.filter((part) => part.n);
  return [
    h(
      'div.bar',
      there.map(({ status, n }) => h(`span.${status}`, { style: `flex:${n}` })),
    ),
    h(
      'div.figures',
      there.map(({ status, n, label, href }) =>
        h(href ? 'a' : 'span', { href }, h('b', number(n)), dot(status), ' ', label),
      ),
    ),
  ];
}

function switchTheme() {
  const root = document.documentElement;
  const now =
    root.dataset.theme ?? (matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light');
  root.dataset.theme = now === 'dark' ? 'light' : 'dark';
}

byId('theme')?.addEventListener('click', switchTheme);
