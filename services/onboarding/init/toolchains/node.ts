import { z } from 'zod';
import { checksAmong } from './node-scripts.ts';
import { type Detector, type Files, manifest, unreadable } from './toolchain.ts';
import { numberIn, pinnedVersion, tagWithin } from './versions.ts';

/** The first is that of Drover's own image. */
const NODE_VERSIONS = ['24', '22', '20', '18'];
const INSTALL_SCRIPTS = ['preinstall', 'install', 'postinstall', 'prepublish', 'preprepare', 'prepare', 'postprepare'];
const ONLY_ADDS_GIT_HOOKS = /^(husky( install)?|lefthook install|simple-git-hooks)( \|\| true)?$/;

const texts = z.record(z.string(), z.string()).catch({});
const PACKAGE = z.object({
  packageManager: z.string().catch(''),
  engines: texts,
  volta: texts,
  scripts: texts,
  dependencies: texts,
  devDependencies: texts,
  optionalDependencies: texts,
});
type Package = z.output<typeof PACKAGE>;

interface Manager {
  name: string;
  program: string;
  install: string;
  /** What it reads besides each `package.json` and `.npmrc`. */
  inputs: string[];
}

export const node: Detector = (files) => {
  if (!files.paths.includes('package.json')) return null;
  const parsed = manifest(files, 'package.json', PACKAGE);
  const root = parsed ?? PACKAGE.parse({});
  const { name, program, install, inputs } = managerOf(files, root);
  const { checks, warnings } = checksAmong(root.scripts, program);
  const isForBun = files.paths.some((path) => /^bun\.lockb?$/.test(path)) && name === 'npm';
  return {
    name: `Node, with ${name}`,
    image: imageOf(files, root),
    setup: [`${program} ${install}`],
    setupInputs: installReadsSource(files) ? null : ['**/package.json', ...inputs, '.npmrc'],
    checks,
    warnings: [
      ...unreadable(files, 'package.json', parsed),
      ...(isForBun ? ["npm ignores Bun's lockfile. To use Bun, name an image that has it and git."] : []),
      ...warnings,
    ],
  };
};

function imageOf(files: Files, { engines, volta }: Package): string | null {
  const pinned = pinnedVersion(files, ['.nvmrc', '.node-version'], 'nodejs') ?? volta.node;
  const alias = /^lts\/([a-z]+|\*)$/.exec(pinned?.toLowerCase() ?? '')?.[1]?.replace('*', 'lts');
  const tag = numberIn(pinned) ?? alias ?? tagWithin(engines.node ?? '*', NODE_VERSIONS);
  return tag === undefined || tag === NODE_VERSIONS[0] ? null : `node:${tag}`;
}

/** pnpm and Yarn come through npx, since `corepack enable` needs root and newer Nodes have no Corepack. */
function managerOf(files: Files, { packageManager }: Package): Manager {
  const has = (path: string) => files.paths.includes(path);
  const [, declared, version] = /^(npm|pnpm|yarn)@(\d+\.\d+\.\d+(?:-[\w.]+)?)/.exec(packageManager) ?? [];
  const name = declared ?? (has('pnpm-lock.yaml') ? 'pnpm' : has('yarn.lock') ? 'yarn' : 'npm');

  if (name === 'pnpm') {
    const format = /^lockfileVersion: ['"]?(\d+)/.exec(files.read('pnpm-lock.yaml'))?.[1] ?? '';
    return {
      name,
      program: `npx --yes pnpm@${version ?? { 5: '7', 6: '8' }[format] ?? '10'}`,
      install: has('pnpm-lock.yaml') ? 'install --frozen-lockfile' : 'install --no-lockfile',
      inputs: ['pnpm-lock.yaml', 'pnpm-workspace.yaml', '.pnpmfile.*', '**/*.patch'],
    };
  }
  if (name === 'yarn') {
    const format = /^__metadata:\s+version: (\d+)/m.exec(files.read('yarn.lock'))?.[1];
    const wanted = version ?? (format === undefined ? '1' : Number(format) < 8 ? '3' : '4');
    const isClassic = Number.parseInt(wanted, 10) === 1;
    const [locked, loose] = isClassic ? ['--frozen-lockfile', '--no-lockfile'] : ['--immutable', '--no-immutable'];
    return {
      name: 'Yarn',
      program: `npx --yes ${isClassic ? 'yarn' : '@yarnpkg/cli-dist'}@${wanted}`,
      install: `install ${has('yarn.lock') ? locked : loose}`,
      inputs: ['yarn.lock', '.yarnrc*', '.yarn/**', '**/*.patch'],
    };
  }
  const lockfile = ['npm-shrinkwrap.json', 'package-lock.json'].find(has);
  const install = lockfile ? 'ci' : 'install --no-package-lock';
  return { name, program: 'npm', install, inputs: [lockfile ?? 'package-lock.json'] };
}

/** Whether installing builds, generates or copies anything from the project's own files. */
function installReadsSource(files: Files): boolean {
  return files.paths.some((path) => {
    if (/(^|\/)binding\.gyp$|\.prisma$/.test(path)) return true;
    const found = /(^|\/)package\.json$/.test(path) && manifest(files, path, PACKAGE);
    if (!found) return false;
    const { scripts, dependencies, devDependencies, optionalDependencies } = found;
    const sources = Object.values({ ...dependencies, ...devDependencies, ...optionalDependencies });
    return (
      INSTALL_SCRIPTS.some((name) => scripts[name] && !ONLY_ADDS_GIT_HOOKS.test(scripts[name])) ||
      sources.some((source) => /^(file:|\.{1,2}\/)/.test(source)) ||
      /"injected"\s*:\s*true/.test(files.read(path))
    );
  });
}
