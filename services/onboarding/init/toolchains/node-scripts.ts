import type { Toolchain } from './toolchain.ts';

/** For each kind of check, in the order in which they run, the names that its script goes by. */
const KINDS = [
  ['lint', 'lint:check', 'lint:ci'],
  ['typecheck', 'type-check', 'check-types'],
  ['build'],
  ['test:ci', 'test', 'test:run', 'test:once', 'test:unit'],
];

const UNFIT: [RegExp, string][] = [
  [/no test specified/, "is npm's placeholder"],
  [/--watch(All)?(?![\w-]|[= ]false)|\b(tsc|mocha)\b[^&|;]* -w\b|\bnodemon\b|\bvitest (watch|dev)\b/, 'never ends'],
  [/\b(ng test|karma start|cypress (run|open)|playwright test)\b/, 'needs a browser'],
  [/--(fix|write)(?![\w-])/, 'changes files'],
];

/** These wait for changes, unless `CI` is set. */
const WATCHES_BY_DEFAULT = /\b(react-scripts|craco|react-app-rewired) test\b|\bvitest\b(?! (--)?run\b)/;

/** The scripts of a `package.json` that can serve as checks, as commands of this package manager. */
export function checksAmong(scripts: Record<string, string>, program: string): Pick<Toolchain, 'checks' | 'warnings'> {
  const checks: string[] = [];
  const warnings: string[] = [];
  for (const names of KINDS) {
    const found = names
      .filter((name) => scripts[name]?.trim())
      .map((name) => ({ name, text: withCalled(scripts, name) }))
      .map((script) => ({ ...script, flaw: UNFIT.find(([pattern]) => pattern.test(script.text))?.[1] }));
    const fit = found.find(({ flaw }) => flaw === undefined);
    if (fit) {
      const command = `${program} ${fit.name === 'test' ? 'test' : `run ${fit.name}`}`;
      checks.push(WATCHES_BY_DEFAULT.test(fit.text) ? `CI=true ${command}` : command);
    } else if (found[0]) {
      warnings.push(`The script "${found[0].name}" ${found[0].flaw}, so it is not a check.`);
    }
  }
  return { checks, warnings };
}

/** A script's text, and that of every script that it runs. */
function withCalled(scripts: Record<string, string>, name: string): string {
  const names = new Set([name]);
  for (const each of names) {
    const calls = (scripts[each] ?? '').matchAll(/\b(?:npm|pnpm|yarn)(?: run)? ([\w:.-]+)/g);
    for (const [, called = ''] of calls) if (Object.hasOwn(scripts, called)) names.add(called);
  }
  return [...names].map((each) => scripts[each]).join(' ; ');
}
