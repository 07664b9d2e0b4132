import { describe, expect, it } from 'vitest';
import { hostCheckouts } from '../../../adapters/git/checkouts.ts';
import { detectToolchains } from '../../../services/onboarding/init/toolchains/detect.ts';
import { checkoutWith } from './support.ts';

const detect = async (files) => detectToolchains(await hostCheckouts.at(checkoutWith(files)));
const pkg = (fields = {}, others = {}) => ({ 'package.json': JSON.stringify(fields), ...others });
const scripts = (scripts) => pkg({ scripts });
const pyproject = (lines = '', others = {}) => ({ 'pyproject.toml': `[project]\nname = "app"\n${lines}`, ...others });
const BERRY_LOCK = '# A comment\n\n__metadata:\n  version: 8\n';
const A_TEST = { 'tests/test_app.py': '' };

describe('the image', () => {
  it.each([
    [pkg(), null],
    [pkg({ engines: { node: '>=20.19' } }), null],
    [pkg({ engines: { node: 'recent' } }), null],
    [pkg({ engines: { node: '^18 || ^20' } }), 'node:20'],
    [pkg({ engines: { node: '~22.11.0' } }), 'node:22.11'],
    [pkg({ engines: { node: '20.11.1' } }), 'node:20.11.1'],
    [pkg({ engines: { node: '>=26' } }), 'node:26'],
    [pkg({ engines: { node: '>=18' } }, { '.nvmrc': '# pinned\r\nv20.11.1\r\n' }), 'node:20.11.1'],
    [pkg({}, { '.nvmrc': 'lts/Iron' }), 'node:iron'],
    [pkg({}, { '.tool-versions': 'ruby 3.3.0\nnodejs 22.3.0\n' }), 'node:22.3.0'],
    [pyproject(), 'python:3.13'],
    [pyproject('requires-python = ">=3.9, <3.13, !=3.10.1"'), 'python:3.12'],
    [pyproject('requires-python = "~=3.10.2"'), 'python:3.10'],
    [pyproject('requires-python = "~=3.10"'), 'python:3.13'],
    [pyproject('requires-python = "==3.11.*"'), 'python:3.11'],
    [pyproject('requires-python = ">=3.14"'), 'python:3.14'],
    [pyproject('requires-python = ">=3.9"', { '.python-version': '3.10\n' }), 'python:3.10'],
    [{ 'go.mod': 'module app\n\ngo 1.22.0\n\ntoolchain go1.24.2\n' }, 'golang:1.24'],
    [{ 'go.mod': 'module app\n\ngo 1.13\n' }, 'golang:1'],
    [{ 'Cargo.toml': '', 'rust-toolchain.toml': '[toolchain]\nchannel = "1.80.1"' }, 'rust:1.80.1'],
    [{ 'Cargo.toml': '', 'rust-toolchain': '1.79\n' }, 'rust:1.79'],
    [{ 'Cargo.toml': '', 'rust-toolchain': 'nightly' }, 'rust:1'],
  ])('of %j is %s', async (files, image) => {
    expect(await detect(files)).toMatchObject([{ image }]);
  });
});

describe('setup', () => {
  it.each([
    [pkg({}, { 'package-lock.json': '{}' }), 'npm ci'],
    [pkg(), 'npm install --no-package-lock'],
    [pkg({}, { 'package-lock.json': '{}', '.gitignore': 'package-lock.json' }), 'npm install --no-package-lock'],
    [pkg({}, { 'pnpm-lock.yaml': "lockfileVersion: '6.0'" }), 'npx --yes pnpm@8 install --frozen-lockfile'],
    [pkg({ packageManager: 'pnpm@9.1.0+sha512.ab' }), 'npx --yes pnpm@9.1.0 install --no-lockfile'],
    [pkg({ packageManager: 'pnpm@9.1.0; echo' }), 'npx --yes pnpm@9.1.0 install --no-lockfile'],
    [pkg({}, { 'yarn.lock': '# yarn lockfile v1' }), 'npx --yes yarn@1 install --frozen-lockfile'],
    [pkg({}, { 'yarn.lock': BERRY_LOCK }), 'npx --yes @yarnpkg/cli-dist@4 install --immutable'],
    [
      pyproject('[dependency-groups]\ndev = []\ntest = []', { 'uv.lock': '' }),
      'python3 -m uv sync --locked --group test',
    ],
    [
      pyproject('[project.optional-dependencies]\ntest = ["pytest"]\ngpu = []', A_TEST),
      `.venv/bin/pip install -e '.[test]'`,
    ],
    [{ 'requirements.txt': 'flask', ...A_TEST }, '.venv/bin/pip install -r requirements.txt pytest'],
    [{ 'requirements.txt': 'pytest==8', ...A_TEST }, '.venv/bin/pip install -r requirements.txt'],
    [{ 'go.mod': '' }, 'go mod download'],
    [{ 'go.mod': '', 'vendor/modules.txt': '' }, undefined],
    [{ 'Cargo.toml': '', 'Cargo.lock': '' }, 'cargo fetch --locked'],
    [{ 'Cargo.toml': '' }, 'cargo fetch'],
  ])('of %j ends with %s', async (files, command) => {
    const [{ setup }] = await detect(files);
    expect(setup.at(-1)).toBe(command);
  });

  it.each([
    [scripts({ prepare: 'husky' }), '**/package.json'],
    [{ 'requirements.txt': '', 'requirements-dev.txt': '-r requirements.txt' }, 'requirements-dev.txt'],
    [pyproject('[build-system]\nbuild-backend = "hatchling.build"', { 'uv.lock': '' }), 'uv.lock'],
  ])('of %j reads only some files, such as %s', async (files, input) => {
    expect((await detect(files))[0].setupInputs).toContain(input);
  });

  it.each([
    [scripts({ prepare: 'husky && tsc' })],
    [pkg({}, { 'packages/a/package.json': '{ "scripts": { "postinstall": "node generate.js" } }' })],
    [pkg({ dependencies: { lib: 'file:vendor/lib.tgz' } })],
    [pkg({}, { 'prisma/schema.prisma': '' })],
    [{ 'setup.py': '' }],
    [{ 'requirements.txt': '-r more/base.txt' }],
    [{ 'requirements.txt': './lib' }],
    [pyproject('[build-system]\nbuild-backend = "maturin"', { 'uv.lock': '' })],
    [pyproject('dynamic = ["dependencies"]')],
  ])('of %j may read any file', async (files) => {
    expect((await detect(files))[0].setupInputs).toBeNull();
  });
});

describe('the checks', () => {
  it.each([
    [scripts({ test: 'jest', build: 'tsc', lint: 'eslint .' }), ['npm run lint', 'npm run build', 'npm test']],
    [scripts({ test: 'react-scripts test' }), ['CI=true npm test']],
    [scripts({ test: 'vitest run' }), ['npm test']],
    [scripts({ test: 'jest --watchAll=false' }), ['npm test']],
    [scripts({ test: 'jest --watch', 'test:once': 'jest' }), ['npm run test:once']],
    [pkg({ scripts: { test: 'vitest' } }, { 'yarn.lock': '' }), ['CI=true npx --yes yarn@1 test']],
    [pyproject('[dependency-groups]\ndev = ["ruff>=0.5"]'), ['.venv/bin/python -m ruff check']],
    [pyproject('', { 'uv.lock': '', ...A_TEST }), ['python3 -m uv run --with pytest python -m pytest']],
    [{ 'requirements.txt': 'django', 'manage.py': '' }, ['.venv/bin/python manage.py test --noinput']],
    [{ 'requirements.txt': 'flask' }, []],
  ])('of %j are %j', async (files, checks) => {
    expect(await detect(files)).toMatchObject([{ checks, warnings: [] }]);
  });

  it.each([
    [scripts({ test: 'echo "Error: no test specified" && exit 1' }), /placeholder/],
    [scripts({ test: 'npm run unit', unit: 'mocha --watch && npm test' }), /"test" never ends/],
    [scripts({ test: 'ng test' }), /browser/],
    [scripts({ lint: 'eslint --fix .' }), /changes files/],
    [{ 'package.json': '{ broken' }, /cannot be parsed/],
  ])('of %j are left out, with the reason', async (files, reason) => {
    expect(await detect(files)).toMatchObject([{ checks: [], warnings: [expect.stringMatching(reason)] }]);
  });
});

it('puts a toolchain that has checks before one that has none', async () => {
  const found = await detect({ ...scripts({ test: 'jest' }), 'requirements.txt': 'mkdocs' });
  expect(found.map(({ name }) => name)).toEqual(['Node, with npm', 'Python, with pip']);
});
