import { posix } from 'node:path';
import { type Change, linesOf } from './change.ts';

/** What a file offers to others, in the common languages. */
const DECLARATION =
  /^(?:(?:export|pub|public)(?: \w+)*? (?:function\*?|class|const|let|fn|struct|enum|trait)|(?:async )?def|class|func|sub) (\w+)/;

/**
 * Names that the solution made up and the hidden tests use, but that the instruction does not give. An agent would have
 * to guess them. It reads lines, not programs, so it is a hint for whoever edits the case.
 */
export function unstatedNames({ solution, hidden }: Change, instruction: string): string[] {
  const files = linesOf(solution);
  const declaredIn = (lines: string[]) => lines.flatMap((line) => DECLARATION.exec(line)?.[1] ?? []);
  const older = new Set(files.flatMap(({ removed }) => declaredIn(removed)));
  const used = wordsOf(hidden.map(({ content }) => Buffer.from(content).toString()).join('\n'));
  const given = wordsOf(instruction);
  const isUnstated = (name: string) => used.has(name) && !given.has(name) && !older.has(name);

  const paths = files.filter(({ isNew, path }) => isNew && isUnstated(posix.parse(path).name)).map(({ path }) => path);
  return [...new Set([...paths, ...files.flatMap(({ added }) => declaredIn(added)).filter(isUnstated)])];
}

/** A file's name may have dashes in it. */
function wordsOf(text: string): Set<string> {
  return new Set([...(text.match(/\w+/g) ?? []), ...(text.match(/[\w-]+/g) ?? [])]);
}
