import { z } from 'zod';
import { shellWord } from '../../../../support/terminal.ts';
import { type Detector, type Files, manifest, type Toolchain, unreadable } from './toolchain.ts';
import { numberIn, pinnedVersion, tagWithin } from './versions.ts';

const PYTHON_VERSIONS = ['3.13', '3.12', '3.11', '3.10', '3.9', '3.8'] as const;
const REQUIREMENTS = /^((dev|test)[-_])?requirements([-_/](base|dev|tests?))?\.txt$/;
const FOR_CHECKS = /^(dev|develop|tests?|testing|lint)$/;
const TEST_FILE = /(^|\/)(test_[^/]*|[^/]*_test)\.py$/;
/** An editable install by one of these only points at the source. */
const COMPILES_NOTHING = /^(setuptools|hatchling|flit_core|uv_build)\b/;

const lists = z.record(z.string(), z.array(z.unknown())).default({});
const PYPROJECT = z.object({
  project: z
    .object({
      'requires-python': z.string().optional(),
      dependencies: z.array(z.string()).default([]),
      'optional-dependencies': lists,
      dynamic: z.array(z.string()).default([]),
    })
    .optional(),
  'build-system': z.object({ 'build-backend': z.string().optional() }).optional(),
  'dependency-groups': lists,
  tool: z
    .object({
      uv: z.object({ sources: z.unknown(), workspace: z.unknown(), 'dev-dependencies': z.unknown() }).partial(),
      poetry: z.object({ dependencies: z.object({ python: z.string().optional() }).optional() }),
      hatch: z.unknown(),
    })
    .partial()
    .default({}),
});
type Pyproject = z.output<typeof PYPROJECT>;

/** What one installer makes of a project. */
interface Installation extends Pick<Toolchain, 'name' | 'setup' | 'setupInputs'> {
  /** The text that names what `setup` installs. */
  declared: string;
  /** The start of a command that runs in the environment, with one more package if it is given. */
  python(extra?: string): string;
}

export const python: Detector = (files) => {
  const isProject = (path: string) => path === 'pyproject.toml' || path === 'setup.py' || REQUIREMENTS.test(path);
  if (!files.paths.some(isProject)) return null;
  const parsed = manifest(files, 'pyproject.toml', PYPROJECT);
  const pyproject = parsed ?? PYPROJECT.parse({});
  const usesUv = files.paths.includes('uv.lock') || (pyproject.project && pyproject.tool.uv);
  const { declared, python, ...installation } = (usesUv ? withUv : withPip)(files, pyproject);
  const declares = (name: string) => new RegExp(`(^|["'])${name}(?!\\w)`, 'im').test(declared);

  const checks = declares('ruff') ? [`${python()} -m ruff check`] : [];
  if (files.paths.includes('manage.py') && !declares('pytest')) checks.push(`${python()} manage.py test --noinput`);
  else if (hasTests(files)) checks.push(`${python(declares('pytest') ? undefined : 'pytest')} -m pytest`);

  const ignoredLock = usesUv ? undefined : files.paths.find((path) => /^(poetry|pdm|Pipfile)\.lock$/.test(path));
  const warnings = unreadable(files, 'pyproject.toml', parsed);
  if (ignoredLock) warnings.push(`pip ignores ${ignoredLock}, so it may install other versions than yours.`);
  return { ...installation, image: `python:${versionOf(files, pyproject)}`, checks, warnings };
};

function withUv(files: Files, pyproject: Pyproject): Installation {
  const { extras, groups, declared } = forChecks(pyproject);
  const flags = [
    ...(files.paths.includes('uv.lock') ? ['--locked'] : []),
    ...(pyproject.tool.uv?.workspace ? ['--all-packages'] : []),
    ...extras.map((name) => `--extra ${name}`),
    ...groups.filter((name) => name !== 'dev').map((name) => `--group ${name}`),
  ];
  const readsSource =
    installReadsSource(files, pyproject) || pyproject.tool.uv?.sources || pyproject.tool.uv?.workspace;
  return {
    name: 'Python, with uv',
    setup: ['python3 -m pip install --user uv', ['python3 -m uv sync', ...flags].join(' ')],
    setupInputs: readsSource ? null : ['pyproject.toml', 'uv.lock', 'uv.toml', '.python-version'],
    declared: declared + JSON.stringify(pyproject.tool.uv?.['dev-dependencies'] ?? []),
    python: (extra) => `python3 -m uv run ${extra ? `--with ${extra} ` : ''}python`,
  };
}

function withPip(files: Files, pyproject: Pyproject): Installation {
  const { extras, groups, declared } = forChecks(pyproject);
  const lists = files.paths.filter((path) => REQUIREMENTS.test(path));
  const listed = lists.map((path) => files.read(path)).join('\n');
  const isPackage = pyproject.project || pyproject['build-system'] || files.paths.includes('setup.py');
  const wanted = [
    ...lists.map((path) => `-r ${path}`),
    ...(isPackage ? [`-e ${shellWord(extras.length > 0 ? `.[${extras.join()}]` : '.')}`] : []),
    ...groups.map((name) => `--group ${name}`),
    ...(hasTests(files) && !/(^|")pytest/im.test(`${declared}\n${listed}`) ? ['pytest'] : []),
  ];
  const namesOtherFiles = listed
    .split('\n')
    .some((line) => /^\s*(-[rce]|--(req|con|edi)|\.)|file:/.test(line) && !lists.includes(line.slice(2).trim()));
  const readsSource = namesOtherFiles || (isPackage && installReadsSource(files, pyproject));
  return {
    name: 'Python, with pip',
    setup: [
      'python3 -m venv .venv',
      // Only a recent pip knows groups.
      ...(groups.length > 0 ? ['.venv/bin/pip install --upgrade pip'] : []),
      ...(wanted.length > 0 ? [`.venv/bin/pip install ${wanted.join(' ')}`] : []),
    ],
    setupInputs: readsSource ? null : [...lists, 'pyproject.toml', 'setup.*'],
    declared: `${declared}\n${listed}`,
    python: () => '.venv/bin/python',
  };
}

function hasTests(files: Files): boolean {
  return files.paths.some((path) => TEST_FILE.test(path));
}

/** The extras and groups that the checks are likely to need. */
function forChecks({ project, 'dependency-groups': allGroups }: Pyproject) {
  const chosen = (all: Record<string, unknown[]> = {}) => Object.entries(all).filter(([name]) => FOR_CHECKS.test(name));
  const [extras, groups] = [chosen(project?.['optional-dependencies']), chosen(allGroups)];
  const declared = JSON.stringify([project?.dependencies, extras, groups]);
  return { extras: extras.map(([name]) => name), groups: groups.map(([name]) => name), declared };
}

function installReadsSource(files: Files, { project, tool, 'build-system': build }: Pyproject): boolean {
  return (
    files.paths.includes('setup.py') ||
    !COMPILES_NOTHING.test(build?.['build-backend'] ?? 'setuptools') ||
    (project?.dynamic.length ?? 0) > 0 ||
    /"(hooks|force-include)"/.test(JSON.stringify(tool.hatch ?? {})) ||
    /ext-modules|file:/.test(files.read('pyproject.toml'))
  );
}

function versionOf(files: Files, { project, tool }: Pyproject): string {
  const specifiers = project?.['requires-python'] ?? tool.poetry?.dependencies?.python ?? '*';
  const range = specifiers
    .replace(/!=[^,]*/g, '')
    .replace(/~=\s*(?=\d+\.\d+\.)/g, '~')
    .replaceAll('~=', '^')
    .replace(/==+|,/g, ' ');
  const pinned = numberIn(pinnedVersion(files, ['.python-version'], 'python'));
  return pinned ?? tagWithin(range, PYTHON_VERSIONS) ?? PYTHON_VERSIONS[0];
}
