// Moves between the views, by address and by keyboard.

const VIEWS = new Map([
  ['overview', { title: 'Overview', draw: overview }],
  ['causes', { title: 'Findings', draw: causesView, filtered: true }],
  ['files', { title: 'Files', draw: filesView, filtered: true, wide: true }],
  ['graph', { title: 'Graph', draw: graphView, filtered: true, wide: true }],
  ['verify', { title: 'Verify', draw: verifyView }],
]);
const main = byId('view');
const all = (selector) => [...main.querySelectorAll(selector)];

function render() {
  const typing = byId('filters').contains(document.activeElement);
  const scrolled = main.querySelector('.list')?.scrollTop ?? 0;
  readAddress();
  if (!VIEWS.has(state.view)) state.view = 'overview';
  const view = VIEWS.get(state.view);
  fill(
    byId('tabs'),
    [...VIEWS].map(([name, { title, filtered }]) =>
      h(
        'a',
        {
          href: filtered ? within(name) : `#${name}`,
          'aria-current': name === state.view && 'page',
        },
        title,
      ),
    ),
  );
  byId('filters').hidden = !view.filtered;
  showFilters();
  main.classList.toggle('wide', Boolean(view.wide));
  fill(main, view.draw());
  main.querySelector('.list')?.scrollTo(0, scrolled);
  const current = main.querySelector('.entry[aria-current]');
  current?.scrollIntoView({ block: 'nearest' });
  scrollTo(0, 0);
  main
    .querySelector('.target')
    ?.scrollIntoView({ block: state.view === 'files' ? 'center' : 'start' });
  if (!typing)
    (main.querySelector('.target > .stop, .hunk:has(.target)') ?? current ?? main).focus({
      preventScroll: true,
    });
}

function go(hash) {
  history.pushState(null, '', hash);
  render();
}

/** Move the focus among some elements. In a list beside its item, that also opens the next item. */
function step(selector, by) {
  const stops = all(selector);
  const here = stops.findIndex(
    (stop) => stop.contains(document.activeElement) || stop.hasAttribute('aria-current'),
  );
  const next = stops[here < 0 ? 0 : here + by];
  if (next?.matches('.entry')) return go(next.hash);
  next?.focus({ preventScroll: true });
  return next?.scrollIntoView({ block: next.matches('.hunk') ? 'start' : 'nearest' });
}

function search() {
  if (byId('filters').hidden) go('#causes');
  byId('q').select();
  byId('q').focus();
}

const KEYS = new Map([
  ...[...VIEWS.keys()].map((_, at) => [String(at + 1), () => go(byId('tabs').children[at].hash)]),
  ['/', search],
  ['j', () => step('.stop', 1)],
  ['k', () => step('.stop', -1)],
  ['n', () => step('.hunk:has(.note)', 1)],
  ['p', () => step('.hunk:has(.note)', -1)],
  ['t', switchTheme],
  ['?', () => byId('help').showModal()],
]);

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || byId('help').open) return;
  const typing = event.target.matches('input, select');
  const action = typing
    ? event.target.matches('input') &&
      ['Enter', 'Escape'].includes(event.key) &&
      (() => main.focus({ preventScroll: true }))
    : KEYS.get(event.key);
  if (!action) return;
  event.preventDefault();
  action();
}

fill(byId('name'), record.name);
byId('keys').addEventListener('click', KEYS.get('?'));
byId('close').addEventListener('click', () => byId('help').close());
addEventListener('hashchange', render);
addEventListener('keydown', onKey);
setUpFilters(render);
render();
