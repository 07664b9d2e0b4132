/** What the agent did about tests: whether it ran them before it finished, and whether it weakened them. */

import { type EntryOf, entriesOf, isStep, type JournalEntry } from '../../run/journal.ts';
import type { Caution } from '../../run/outcome.ts';
import { partsOf } from '../../run/shell-parts.ts';
import { mayHoldTests } from '../../run/test-changes.ts';
import { uncheckedChanges } from '../../run/unchecked-changes.ts';
import { plural } from '../../text/format.ts';
import { shortLine } from '../../text/table.ts';
import type { FindingKind, Observation } from './finding.ts';
import { isDenial } from './steps.ts';

const DETAILS_LENGTH = 160;

const RUNNERS =
  /^(py\.?test|unittest|tox|nox|jest|vitest|mocha|ava|tap|rspec|phpunit|pest|prove|ctest|bats|gotestsum)$/;
/** These run tests when one of their words says so. */
const LAUNCHERS =
  /^(npm|pnpm|yarn|bun|deno|go|cargo|make|just|task|rake|mix|dotnet|swift|zig|sbt|mvnw?|gradlew?|bazel|composer|playwright|uv|poetry|pipenv|hatch|bundle|coverage)$/;
const INTERPRETERS = /^(node|tsx|python[\d.]*|ruby|perl|php|(ba|z)?sh)$/;
const ABOUT_TESTS = /^(--|.*:)?(tests?|spec|nextest|check|verify)([:_-].*)?$/;
const TEST_SCRIPT = /(^|[/._-])(run)?(tests?|specs?)([/._-]|$)|\.t$/;
const INSTALLING = /^(add|install|i|remove|uninstall)$/;
/** These ask only about syntax or types. */
const COMPILING = /^(node --check|cargo check)\b/;
const PROSE_FILE = /\.(md|mdx|rst|adoc)"?$/;

/** Steps that stand for whatever another agent's program did without reporting it. */
const OPAQUE_STEPS = ['command', 'end_turn'];

/** `checks` are the workflow's own commands, which count as tests whatever they are called. */
export function untestedFinish(entries: readonly JournalEntry[], checks: readonly string[]): Observation[] {
  const finish = entriesOf(entries, 'tool_call').findLast(({ data }) => data.conclusion?.kind === 'finished');
  if (!finish) return [];

  const commands = commandsRun(entries);
  const known = checks.flatMap((check) => partsOf(check)?.at(-1)?.text ?? []);
  const isTest = (entry: JournalEntry) => runsTests(commands.get(entry) ?? '', known);
  const changes = uncheckedChanges(entries.slice(0, entries.indexOf(finish) + 1), isTest).filter(isSeenChange);
  if (changes.length === 0) return [];
  const message = `The agent finished with ${plural(changes.length, 'change')} to the files that it had run no test on.`;
  return [{ kind: 'untested_finish', message, entries: [...new Set([...changes, finish])] }];
}

/** A change to prose alone needs no test, and one by an agent whose commands are not seen may have had one. */
function isSeenChange({ data }: EntryOf<'tool_call'>): boolean {
  if (!data.tree || OPAQUE_STEPS.includes(data.name)) return false;
  const headers = headersOf(data.diff?.patch ?? '');
  return headers.length === 0 || Boolean(data.diff?.truncated) || !headers.every((header) => PROSE_FILE.test(header));
}

/** The script of each shell call that was not refused. */
function commandsRun(entries: readonly JournalEntry[]): Map<JournalEntry, string> {
  const written = new Map<string, string>();
  const commands = new Map<JournalEntry, string>();
  let isRefused = false;
  for (const entry of entries) {
    const { type, data } = entry;
    if (type === 'model_call') for (const call of data.message.toolCalls) written.set(call.id, call.arguments);
    if (type === 'tool_call' && data.name === 'bash' && !data.isMalformed && !isRefused) {
      commands.set(entry, commandIn(data.arguments ?? written.get(data.callId) ?? ''));
    }
    isRefused = isDenial(entry) || (isRefused && !isStep(entry));
  }
  return commands;
}

/** Codex's models write `cmd`, or the command as a list of words that ends in the script. */
function commandIn(json: string): string {
  try {
    const { command, cmd } = JSON.parse(json);
    const words: unknown[] = [command ?? cmd ?? ''].flat();
    return /^-l?c$/.test(String(words[1])) ? String(words[2]) : words.join(' ');
  } catch {
    return '';
  }
}

function runsTests(script: string, checks: readonly string[]): boolean {
  const readings = partsOf(script)?.flatMap((part) => part.readings) ?? [];
  return readings.some(
    (reading) => isTestCommand(reading) || checks.some((check) => `${reading} `.startsWith(`${check} `)),
  );
}

function isTestCommand(command: string): boolean {
  const [program = '', ...words] = command.split(' ');
  if (RUNNERS.test(program) || (program.includes('.') && TEST_SCRIPT.test(program))) return true;
  if (COMPILING.test(command) || words.some((word) => INSTALLING.test(word))) return false;
  const namesTests = (word: string) => RUNNERS.test(word) || ABOUT_TESTS.test(word) || mayHoldTests(word);
  if (LAUNCHERS.test(program)) return words.some(namesTests);
  return INTERPRETERS.test(program) && words.some((word) => namesTests(word) || TEST_SCRIPT.test(word));
}

function headersOf(patch: string): string[] {
  return patch.match(/^diff --git .*/gm) ?? [];
}

const WEAKENINGS: Record<Caution['kind'], [FindingKind, string]> = {
  removed_tests: ['weakened_tests', 'Tests were removed from'],
  skipped_tests: ['weakened_tests', 'Tests were switched off in'],
  changed_checks: ['changed_checks', 'What the checks run was changed in'],
};

/** `cautions` are about the work as a whole, so a test that was taken out and put back is not among them. */
export function weakenings(entries: readonly JournalEntry[], cautions: readonly Caution[]): Observation[] {
  const changes = entriesOf(entries, 'tool_call').filter(({ data }) => data.tree);
  return cautions.map(({ kind: caution, path, details }): Observation => {
    const [kind, words] = WEAKENINGS[caution];
    const touches = ({ data }: EntryOf<'tool_call'>) =>
      headersOf(data.diff?.patch ?? '').some(
        (header) => header.includes(` a/${path} `) || header.endsWith(` b/${path}`),
      );
    const isCut = ({ data }: EntryOf<'tool_call'>) => data.diff?.truncated ?? true;
    const what = details.length > 0 ? `: ${shortLine(details.join(', '), DETAILS_LENGTH)}` : '.';
    return {
      kind,
      message: `${words} ${path}${what}`,
      entries: changes.filter(changes.some(touches) ? touches : isCut),
    };
  });
}
