/** What reviewers ask for everywhere, in words too various to be matched one by one. */

export interface Topic {
  /** Part of a proposal's key, so it never changes. */
  name: string;
  /** Completes "Tell agents to". */
  gist: string;
  /** For `AGENTS.md`. */
  line: string;
  /** A sentence in lower case asks for it if it fits this, and not `unless`. */
  asks: RegExp;
  unless?: RegExp;
}

const WANT = String.raw`add\w*|writ\w+|includ\w+|updat\w+|mention\w*|needs?|missing|lacks?|forg[eo]t\w*|deserves?|requires?|without|no|(?:do not|cannot) see|where (?:is|are)|(?:should|must|can we|could we) (?:have|get|come with)|(?:should|must) be an?|(?:like|love|want) (?:to see|an?|some)`;
const WANTED = String.raw`missing|needed|required|please|(?:needs?|should|must) (?:to )?(?:be )?(?:updat|add|mention|reflect|cover|an? )\w*|(?:is|are) (?:not updated|out of date|outdated|stale)|would (?:help|be (?:good|nice|great))`;
const SPURN = String.raw`remov\w+|delet\w+|drop|strip|revert|undo|avoid|do not|never|no|stop|get rid of|take out|clean up|left|leftover|stray`;
const NEAR = String.raw`\W+(?:\w+\W+){0,4}?`;

function wanting(thing: string, ...others: string[]): RegExp {
  return anyOf(`(?:${WANT})${NEAR}(?:${thing})`, `(?:${thing})${NEAR}(?:${WANTED})`, ...others);
}

function spurning(thing: string, ...others: string[]): RegExp {
  const after = `(?:${thing})${NEAR}(?:left|leftover|(?:should|must|can) (?:go|be removed|not))`;
  return anyOf(`(?:${SPURN})${NEAR}(?:${thing})`, after, ...others);
}

function anyOf(...patterns: string[]): RegExp {
  return new RegExp(String.raw`\b(?:${patterns.join('|')})(?!\w)`);
}

const NOT_WANTED = anyOf(
  `no need|not needed|not necessary|(?:do not|never|stop) (?:add|writ|includ|updat|need|touch|edit|chang)\\w*`,
);

export const TOPICS: readonly Topic[] = [
  {
    name: 'tests',
    gist: 'add tests for their changes',
    line: 'Add or update tests for every change in behaviour. For a bug, add a test that fails without the fix.',
    asks: wanting(
      'tests?|specs|coverage',
      'untested|not (?:tested|covered)',
      `cover${NEAR}tests?`,
      '(?:should|must|needs to) be (?:unit.)?tested',
      '(?:please|you|we) test (?:this|it|that|the)',
    ),
    unless: anyOf(
      NOT_WANTED.source,
      'tests? (?:is |are |still )*(?:fail|pass|broken|flaky)\\w*',
      '(?:in|from) (?:\\w+ )?tests',
    ),
  },
  {
    name: 'changelog',
    gist: 'update the changelog',
    line: 'Add an entry to the changelog for every change that users will notice.',
    asks: anyOf('change ?log|changesets?|release notes?'),
    unless: anyOf(NOT_WANTED.source, `(?:remov\\w+|revert|undo)${NEAR}change ?(?:log|set)`),
  },
  {
    name: 'docs',
    gist: 'update the documentation',
    line: 'Update the documentation in the same change as the behaviour that it describes.',
    asks: wanting(
      'docs|documentation|readme',
      'undocumented|(?:not|be) documented',
      '(?:please|you|we) document|^document',
    ),
    unless: NOT_WANTED,
  },
  {
    name: 'doc-comments',
    gist: 'write doc comments',
    line: 'Give every public function and type a doc comment, in the style that the repository uses.',
    asks: wanting('(?:js|ts|java|go|rust)doc|docstrings?|doc comments?', 'with (?:a )?(?:jsdoc|docstring)'),
    unless: NOT_WANTED,
  },
  {
    name: 'dependencies',
    gist: 'add no dependencies',
    line: 'Do not add a dependency unless the issue asks for one. Use what the repository has.',
    asks: anyOf(
      `(?:do not|never|avoid|no|without|rather not)${NEAR}(?:new|add\\w*|another|extra|pull\\w* in)${NEAR}(?:dependenc\\w+|deps?|packages?|librar\\w+)`,
    ),
  },
  {
    name: 'debugging',
    gist: 'leave no debugging output',
    line: 'Remove debugging output, such as stray prints and breakpoints, before you finish.',
    asks: spurning(
      String.raw`console\.(?:log|debug)s?|debug\w* (?:output|print|log|code|line|statement)\w*|print(?:ln|f)? (?:statement|call)s?|prints|debugger|dbg!`,
      String.raw`console\.logs?(?!.*\b(?:fine|ok|okay)\b)`,
    ),
  },
  {
    name: 'dead-code',
    gist: 'leave no dead code',
    line: 'Delete code that your change leaves unused, and never leave code commented out.',
    asks: anyOf('unused|dead code|commented.out|(?:never|not|no longer) (?:used|called|referenced)'),
  },
  {
    name: 'scope',
    gist: 'keep unrelated changes out',
    line: 'Change only what the issue needs. Leave unrelated code, and its formatting, as it is.',
    asks: anyOf(
      'unrelated|not related|out of scope|scope creep|drive.by|nothing to do with|separate (?:pr|pull request)',
    ),
    unless: anyOf('ci|fail\\w*|flaky'),
  },
  {
    name: 'formatting',
    gist: 'run the formatter and the linter',
    line: "Run the repository's formatter and linter before you finish, and fix what they report.",
    asks: anyOf(
      `(?:run|apply|fix)${NEAR}(?:formatt(?:er|ing)|lint\\w*|prettier|eslint|biome|ruff|black|gofmt|rustfmt|fmt|clippy)`,
      `(?:formatting|lint\\w*|indentation)${NEAR}(?:off|wrong|inconsistent|errors?|warnings?|complain\\w*|fails?)`,
      'not formatted|unformatted',
    ),
    unless: anyOf('(?:do not|never) run', '(?:date|time|number|currency) formatting'),
  },
  {
    name: 'errors',
    gist: 'handle errors',
    line: 'Handle every error or pass it on with its cause. Never swallow one.',
    asks: wanting(
      'error.handling',
      `(?:swallow|ignor|silenc)\\w*${NEAR}(?:error|exception)s?`,
      `(?:error|exception)s?${NEAR}(?:swallowed|ignored|unhandled|not handled)`,
      `handle${NEAR}(?:error|exception|failure)s?`,
      'empty catch|bare except',
    ),
    unless: NOT_WANTED,
  },
  {
    name: 'constants',
    gist: 'avoid hard-coded values',
    line: 'Do not hard-code values. Give them names, or take them from the configuration.',
    asks: anyOf(
      'hard.?cod\\w+|magic (?:number|string|value)s?',
      '(?:in|into|to|be|use|it|this) an? (?:named )?constant',
    ),
    unless: anyOf('fine|ok|okay'),
  },
  {
    name: 'any',
    gist: 'avoid the `any` type',
    line: 'Give values precise types. Do not use `any`, or silence the type checker.',
    asks: anyOf(
      'as any|any types?|typed? (?:is |as )?any|ts-ignore',
      '(?:use|using|avoid|no|of|the) any(?=\\W*$|[,;:]| here)',
    ),
  },
];
