import { expect, test } from 'vitest';
import { hasDocker } from '../../support/docker.ts';
import { createRepository } from '../../support/repository.ts';
import { BRANCH } from '../run/clones.ts';
import { FROM_BASE, openFrom } from './dockerfiles.ts';
import { run } from './harness.ts';
import { configureImage } from './images.ts';

test.skipIf(!hasDocker)(
  'a Dockerfile is built from the base branch, and again only for a change that it reads',
  async () => {
    const base = configureImage();
    const repository = createRepository({
      'ci/Dockerfile': `${FROM_BASE}COPY . /context\n`,
      '.dockerignore': 'ci\ndocs\n',
      version: '1\n',
    });
    repository.commit(BRANCH, { 'ci/Dockerfile': 'not a Dockerfile', version: 'of the agent\n' });
    const { sandbox, builds } = await openFrom(repository, base);
    expect((await run(sandbox, 'ls /context/ci; cat /context/version')).out).toBe('1\n');
    expect(builds).toEqual(['Building the image of ci/Dockerfile.', 'Building the sandbox image from ci/Dockerfile.']);
    expect((await openFrom(repository, base)).builds).toEqual([]);

    repository.commit('main', { 'docs/guide.md': '' });
    expect((await openFrom(repository, base)).builds).toEqual([builds[0]]);

    repository.commit('main', { version: '2\n' });
    expect((await run((await openFrom(repository, base)).sandbox, 'cat /context/version')).out).toBe('2\n');
  },
);
