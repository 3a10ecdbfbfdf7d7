// Splits text into lines of [text, class] tokens. It only colours, so it never has to be exact.

const KEYWORDS = new Set(
  `all and any array as asc between by case cast create cross current delete desc
  distinct else end except exists explode false filter following for from full group having if ignore in
  inner insert intersect interval into is join lateral left like limit matched merge not null nulls offset
  on or order outer over partition pivot preceding qualify range recursive replace right row rows select
  set struct table then true unbounded union unnest unpivot update using values view when where window
  with def import return class elif none`.split(/\s+/),
);

const LONGEST_TOKEN = 24;
const JINJA = String.raw`(?<comment>\{#[^]*?(?:#\}|$)|COMMENT)|(?<jinja>\{\{[^]*?(?:\}\}|$)|\{%[^]*?(?:%\}|$))`;
const QUOTED = String.raw`(?<string>'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*")`;
const WORDS = String.raw`(?<digits>\d[\w.]*)|(?<call>\w+(?=\())|(?<word>\w+)|[ \t]+|[^]`;
const grammar = (comment, ...parts) =>
  new RegExp([JINJA.replace('COMMENT', () => comment), ...parts].join('|'), 'gu');
const GRAMMARS = {
  sql: grammar(String.raw`(?:--|#).*|/\*[^]*?(?:\*/|$)`, QUOTED, WORDS),
  yaml: grammar(
    String.raw`(?<!\S)#.*`,
    QUOTED,
    String.raw`(?<call>[\w+-]+(?=:\s))|[\w+-]+|[ \t]+|[^]`,
  ),
  other: grammar('#.*', QUOTED, WORDS),
};

function highlight(text, path) {
  const language = /\.sqlx?$/i.test(path) ? 'sql' : /\.ya?ml$/i.test(path) ? 'yaml' : 'other';
  const lines = [[]];
  for (const match of text.replaceAll('\r\n', '\n').matchAll(GRAMMARS[language])) {
    const style = styleOf(match);
    match[0].split('\n').forEach((part, at) => {
      if (at) lines.push([]);
      // Long tokens are cut into words, so that a change inside one marks only that word.
      const words = part.length > LONGEST_TOKEN ? part.match(/\w+|\s+|[^]/gu) : [part];
      for (const word of words) if (word) lines.at(-1).push([word, style]);
    });
  }
  return lines;
}

function styleOf({ groups }) {
  if (KEYWORDS.has((groups.word ?? groups.call)?.toLowerCase())) return 'keyword';
  return ['comment', 'jinja', 'string', 'digits', 'call'].find((name) => groups[name]) ?? '';
}

/** Elements for a line's tokens. Those whose index `marked` picks stand out as changed. */
function painted(tokens, marked = () => false) {
  const runs = [];
  tokens.forEach(([text, style], at) => {
    const spec = (marked(at) ? 'mark' : 'span') + (style && `.${style}`);
    if (runs.at(-1)?.[0] === spec) runs.at(-1)[1] += text;
    else runs.push([spec, text]);
  });
  return runs.map(([spec, text]) => (spec === 'span' ? text : h(spec, text)));
}
