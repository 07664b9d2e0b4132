import { execFileSync } from 'node:child_process';
import { buffer } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { Refusal } from '../../../core/errors.ts';
import { buildContext } from '../../../workers/sandbox/build-context.ts';
import { hasDocker } from '../../support/docker.ts';
import { createRepository } from '../../support/repository.ts';
import { BRANCH, sourceOf } from '../run/clones.ts';
import { FROM_BASE, openFrom } from './dockerfiles.ts';
import { linesOf } from './harness.ts';

test.each(['.dockerignore', 'ci/Dockerfile.dockerignore'])(
  "a build's context is the base branch, less what %s lists",
  async (ignoreFile) => {
    const long = `tools/${'long'.repeat(40)}`;
    const paths = ['ci/Dockerfile', long, 'tools/secret.key', 'docs/kept.md', 'docs/guide.md'];
    const repository = createRepository({
      ...Object.fromEntries(paths.map((path) => [path, path])),
      '.dockerignore': '*',
      [ignoreFile]: '# Not needed\nci\n/docs\n**/*.key\n!docs/kept.md\n',
    });
    repository.commit(BRANCH, { 'of-the-agent': '' });
    const input = await buffer(await buildContext(await sourceOf(repository), 'ci/Dockerfile'));
    const files = linesOf(execFileSync('tar', ['-tf', '-'], { input, encoding: 'utf8' })).filter(
      (name) => !name.endsWith('/'),
    );
    expect(files).toEqual(['.dockerignore', 'ci/Dockerfile', 'docs/kept.md', long]);
  },
);

describe.skipIf(!hasDocker)("a repository's Dockerfile", () => {
  test.each([
    ['is missing', { Dockerfile: FROM_BASE }, 'The base branch has no file ci/Dockerfile.', /^$/],
    ['cannot be parsed', { 'ci/Dockerfile': 'FORM base' }, 'could not build the image of ci/Dockerfile', /FORM/],
    ['fails', { 'ci/Dockerfile': `${FROM_BASE}RUN expr 6 \\* 7; false` }, 'could not build', /42.*non-zero code/s],
  ])('is refused if it %s', async (_case, files, message, output) => {
    const error = await openFrom(createRepository(files)).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(Refusal);
    expect(error.message).toContain(message);
    expect(error.output ?? '').toMatch(output);
  });
});
