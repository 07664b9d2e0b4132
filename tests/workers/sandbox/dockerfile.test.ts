import { describe, expect, test } from 'vitest';
import { Refusal } from '../../../core/errors.ts';
import { hasDocker } from '../../support/docker.ts';
import { createRepository } from '../../support/repository.ts';
import { BRANCH, sourceOf } from '../run/clones.ts';
import { createSandboxes, openSandbox, run } from './harness.ts';
import { BASE, configureImage } from './images.ts';

const FROM_BASE = 'ARG DROVER_BASE_IMAGE\nFROM $DROVER_BASE_IMAGE\n';

async function openFrom(repository, base = BASE) {
  const progress = [];
  const request = {
    settings: { image: { dockerfile: 'ci/Dockerfile' } },
    context: await sourceOf(repository),
    onProgress: (line) => progress.push(line),
  };
  const sandbox = await openSandbox('docker', request, createSandboxes({ env: { DROVER_BASE_IMAGE: base } }));
  return { sandbox, builds: progress.filter((line) => !line.includes('step')) };
}

describe.skipIf(!hasDocker)("a repository's Dockerfile", () => {
  test('is built from the base branch less what is ignored, and again only for a change that it reads', async () => {
    const base = configureImage();
    const repository = createRepository({
      'ci/Dockerfile': `${FROM_BASE}COPY . /context\n`,
      '.dockerignore': 'ci\ndocs\n**/*.key\n!docs/kept.md\n',
      'tools/version': '1\n',
      'tools/secret.key': '',
      'docs/kept.md': '',
      'docs/guide.md': '',
    });
    repository.commit(BRANCH, { 'ci/Dockerfile': 'not a Dockerfile', 'tools/version': 'of the agent\n' });
    const { sandbox, builds } = await openFrom(repository, base);
    const { out } = await run(sandbox, 'cd /context; find . -type f | sort | xargs; cat tools/version');
    expect(out).toBe('./.dockerignore ./docs/kept.md ./tools/version\n1\n');
    expect(builds).toEqual(['Building the image of ci/Dockerfile.', 'Building the sandbox image from ci/Dockerfile.']);
    expect((await openFrom(repository, base)).builds).toEqual([]);

    repository.commit('main', { 'docs/guide.md': 'Changed.' });
    expect((await openFrom(repository, base)).builds).toEqual([builds[0]]);

    repository.commit('main', { 'tools/version': '2\n' });
    expect((await run((await openFrom(repository, base)).sandbox, 'cat /context/tools/version')).out).toBe('2\n');
  });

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
