import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
  visit,
  type YAMLError,
} from 'yaml';
import type { Flaw } from './diagnostics.ts';
import type { KeyPath } from './key-path.ts';

export interface FrontMatter {
  /** Maps, lists, nulls and strings: every scalar is the text that was written. Broken sections are left out. */
  data: unknown;
  flaws: Flaw[];
  /** The line of the key or, when it is absent, of the nearest key that would hold it. */
  lineOf(path: KeyPath): number | null;
}

export interface Body {
  text: string;
  /** The line of the file that the text starts on. */
  line: number;
}

const FENCE = /^---\s*(\s#.*)?$/;
const SETTINGS_LINE = /^(repos|tracker):\s*($|[[{#])/;

/** Divides a workflow file into its settings and its prompt. */
export function splitWorkflow(text: string): { frontMatter: FrontMatter; body: Body } {
  const lines = text.split('\n');
  const opening = lines.findIndex((line) => line.trim() !== '');
  if (!FENCE.test(lines[opening]?.trim() ?? '')) {
    const stray = lines.findIndex((line) => SETTINGS_LINE.test(line));
    const message = 'These look like settings, which go between two lines of ---, with nothing above the first.';
    const flaws = stray < 0 ? [] : [{ line: stray + 1, message }];
    return { frontMatter: { ...parseYaml(''), flaws }, body: bodyFrom(lines, 0) };
  }

  const closing = lines.findIndex((line, index) => index > opening && FENCE.test(line));
  if (closing === -1) {
    const message = 'The settings that start here never end. Put a line of --- between them and the prompt.';
    const frontMatter = { ...parseYaml(''), flaws: [{ line: opening + 1, message }] };
    return { frontMatter, body: bodyFrom(lines, lines.length) };
  }
  // Blank lines stand in for the opening, so that YAML's line numbers are the file's.
  const yaml = lines.slice(0, closing).map((line, index) => (index > opening ? line : ''));
  // Text copied from a web page comes with no-break spaces.
  return { frontMatter: parseYaml(yaml.join('\n').replaceAll('\u00a0', ' ')), body: bodyFrom(lines, closing + 1) };
}

function bodyFrom(lines: string[], start: number): Body {
  const rest = lines.slice(start).map((line) => line.trimEnd());
  const leadingBlanks = Math.max(0, rest.findIndex(Boolean));
  return { text: rest.join('\n').trim(), line: start + leadingBlanks + 1 };
}

function parseYaml(yaml: string): FrontMatter {
  const lineCounter = new LineCounter();
  const document = parseDocument(yaml, { lineCounter, merge: true, prettyErrors: false, logLevel: 'error' });
  const lineAt = (offset: number) => lineCounter.linePos(offset).line;

  const faults = [...document.errors.map((error) => describeError(error, yaml)), ...findUnquoted(document)];
  dropSectionsAt(document, faults, lineAt);
  keepScalarsAsWritten(document);

  let data: unknown = null;
  try {
    // The round trip gives each use of an anchor a copy of its own.
    data = JSON.parse(JSON.stringify(document.toJS()));
  } catch {
    const message = 'An alias (*name) or merge (<<) cannot be expanded. Write its value out.';
    if (faults.length === 0) faults.push({ offset: startOf(document.contents), message });
  }

  // One slip sets off several errors, and the first on the line is the one that explains it.
  const flaws = faults
    .map(({ offset, message }) => ({ line: lineAt(offset), message }))
    .filter((flaw, index, all) => all.findIndex(({ line }) => line === flaw.line) === index);
  return { data, flaws, lineOf: (path) => lineOf(document, path, lineAt) };
}

type LineAt = (offset: number) => number;

interface Fault {
  offset: number;
  message: string;
}

function describeError({ code, message, pos: [offset] }: YAMLError, yaml: string): Fault {
  if (code === 'DUPLICATE_KEY') return { offset, message: 'This key is set twice. Keep one of the two.' };
  const isTabbed = /^ *\t/.test(yaml.slice(yaml.lastIndexOf('\n', offset) + 1));
  if (isTabbed) return { offset, message: 'YAML does not allow tabs here. Indent with spaces.' };
  // After a colon, the parser's messages quote the file, which may hold a secret.
  const [cause] = message.split(': ');
  return { offset, message: `Invalid YAML: ${cause}. Check the indentation, and quote text that has punctuation.` };
}

/** YAML takes `*.example.com` for an alias, and silently drops the `!` from `! grep TODO`. */
function findUnquoted(document: Document): Fault[] {
  const faults: Fault[] = [];
  visit(document, {
    Node(_, node) {
      const isDangling = isAlias(node) && node.resolve(document) === undefined;
      if (!isDangling && (node.tag === undefined || node.tag.startsWith('tag:yaml.org'))) return;
      faults.push({
        offset: startOf(node),
        message: `Put quotes around text that starts with ${isDangling ? '*' : '!'}.`,
      });
    },
  });
  return faults;
}

/** What the parser makes of a broken top-level section is a guess. The others can still be checked. */
function dropSectionsAt(document: Document, faults: Fault[], lineAt: LineAt): void {
  if (faults.length === 0) return;
  if (!isMap(document.contents)) {
    document.contents = null;
    return;
  }
  document.contents.items = document.contents.items.filter(({ key }, index, sections) => {
    const next = sections[index + 1];
    const end = next === undefined ? Number.POSITIVE_INFINITY : startOf(next.key);
    return !faults.some(({ offset }) => lineAt(offset) >= lineAt(startOf(key)) && offset <= end);
  });
}

/** Otherwise the branch `1.10` would become `1.1`, and the project `12e345` infinity. */
function keepScalarsAsWritten(document: Document): void {
  visit(document, {
    Scalar(_, node) {
      if (typeof node.value === 'number' || typeof node.value === 'boolean') node.value = node.source;
    },
  });
}

function lineOf(document: Document, path: KeyPath, lineAt: LineAt): number | null {
  let node: unknown = document.contents;
  let line = path.length === 0 ? lineAt(startOf(node)) : null;
  for (const step of path) {
    if (isAlias(node)) node = node.resolve(document);
    // One value may stand for a list of one.
    if (step === 0 && !isSeq(node)) continue;
    const entry = entryOf(node, step);
    if (entry === undefined) break;
    line = lineAt(startOf(entry.key));
    node = entry.value;
  }
  return line;
}

function entryOf(node: unknown, step: PropertyKey): { key: unknown; value: unknown } | undefined {
  if (isMap(node)) return node.items.find(({ key }) => isScalar(key) && key.value === step);
  const item = isSeq(node) && typeof step === 'number' ? node.items[step] : undefined;
  return item === undefined ? undefined : { key: item, value: item };
}

function startOf(node: unknown): number {
  return (isNode(node) ? node.range?.[0] : undefined) ?? 0;
}
