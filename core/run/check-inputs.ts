/** Finds the changes that alter what the checks run, rather than what they run on. */

import { matcher } from './globs.ts';
import type { Caution } from './outcome.ts';
import type { RunSpec } from './spec.ts';
import type { TextChange } from './test-changes.ts';

const CONFIGURATION = [
  '{Makefile,makefile,GNUmakefile,*.mk,justfile,Justfile,Taskfile.y*ml,CMakeLists.txt}',
  '{jest,vitest,vite,playwright,cypress,ava,karma,eslint,prettier}.{*.,}{config,conf,workspace,setup}.*',
  '{.mocharc*,.eslintrc*,.eslintignore,.prettierrc*,.prettierignore,.nycrc*,.c8rc*,.npmrc}',
  '{biome.json*,tsconfig*.json,deno.json*,turbo.json,nx.json}',
  '{pyproject.toml,pytest.ini,tox.ini,setup.cfg,conftest.py,noxfile.py,mypy.ini,{.,}ruff.toml,.flake8,.pylintrc,.coveragerc}',
  '{.golangci.*,{.,}clippy.toml,{.,}rustfmt.toml,nextest.toml,.cargo/config*}',
  '{pom.xml,{build,settings}.gradle*,gradlew,mvnw}',
  '{Rakefile,.rspec,.rubocop*.yml,spec_helper.rb,rails_helper.rb,test_helper.rb}',
  '.pre-commit-config.yaml',
].map((names) => `**/${names}`);

/** Beside `scripts`, the parts of a package.json that configure a test runner or a linter. */
const TOOL_KEYS = ['jest', 'mocha', 'ava', 'c8', 'nyc', 'eslintConfig', 'eslintIgnore', 'prettier'];

/** These run although no command may name them, as by `npm ci` or from a Makefile. */
const UNNAMED_SCRIPTS = ['install', 'prepare', 'test'];

export function isManifest(path: string): boolean {
  return /(^|\/)package\.json$/.test(path);
}

/** The operator's commands that run in the sandbox for the checks. */
export function checkCommands({ repo, hooks }: Pick<RunSpec, 'repo' | 'hooks'>): string[] {
  return [hooks.afterCreate ?? '', repo.setup ?? '', ...repo.checks.map(({ run }) => run)];
}

function wordsOf(command: string): string[] {
  return command.split(/[\s;&|<>()='"`]+/).filter(Boolean);
}

/** The scripts of a package.json that the commands come to, by name. Those that start the app would name its source. */
export function scriptsRunBy(commands: readonly string[], manifest: string | null): string[] {
  const scripts = Object.entries(parse(manifest).scripts ?? {});
  const found = new Set<string>();
  // A set's loop also visits what is added to it.
  const words = new Set([...UNNAMED_SCRIPTS, ...commands.flatMap(wordsOf)]);
  for (const word of words) {
    const names = [word, `pre${word}`, `post${word}`];
    const family = /^(.+:)\*+$/.exec(word)?.[1];
    for (const [name, script] of scripts) {
      if (!names.includes(name) && !(family && name.startsWith(family))) continue;
      found.add(String(script));
      for (const next of wordsOf(String(script))) words.add(next);
    }
  }
  return [...found];
}

/** Whether a path is a tool's configuration, or a file that one of the commands names. */
export function checkInputs(commands: readonly string[]): (path: string) => boolean {
  const isConfiguration = matcher(CONFIGURATION);
  const words = commands.flatMap(wordsOf);
  // `python -m unittest` prefers a module of that name in the working folder.
  const modules = words.filter((_, index) => words[index - 1] === '-m');
  const named = new Set([
    ...words.map((word) => word.replace(/^(\.\/)+|\/$/g, '')),
    ...modules.flatMap((name) => [`${name}.py`, `${name}/__main__.py`]),
  ]);
  // A command may go into a folder before it names a file.
  const isNamedFrom = (folder: string, path: string) =>
    path.startsWith(`${folder}/`) && named.has(path.slice(folder.length + 1));
  return (path) => isConfiguration(path) || named.has(path) || [...named].some((folder) => isNamedFrom(folder, path));
}

/** A package.json changes with every dependency, so only the parts that the checks run count. */
export function manifestCautions({ path, before, after }: TextChange): Caution[] {
  const [old, now] = [parse(before), parse(after)];
  const scripts = Object.keys({ ...old.scripts, ...now.scripts });
  const details = [
    ...scripts.filter((name) => old.scripts?.[name] !== now.scripts?.[name]).map((name) => `scripts.${name}`),
    ...TOOL_KEYS.filter((key) => JSON.stringify(old[key]) !== JSON.stringify(now[key])),
  ];
  return details.length > 0 ? [{ kind: 'changed_checks', path, details }] : [];
}

function parse(manifest: string | null): { scripts?: Record<string, unknown>; [key: string]: unknown } {
  try {
    return { ...JSON.parse(manifest ?? '{}') };
  } catch {
    return {};
  }
}
