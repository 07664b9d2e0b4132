import { expect, test } from 'vitest';
import { ENV, loadClean, onlyError } from './workflow-files.ts';

test.each([
  ['ghcr.io/acme/dev:1', 'ghcr.io/acme/dev:1'],
  ['acme/dev:Dockerfile-2', 'acme/dev:Dockerfile-2'],
  ['Dockerfile', { dockerfile: 'Dockerfile' }],
  ['ci//dev.Containerfile', { dockerfile: 'ci/dev.Containerfile' }],
  ['./ci/image', { dockerfile: 'ci/image' }],
])('tells an image from a Dockerfile in %s', async (written, image) => {
  expect((await loadClean(`sandbox: { image: "${written}" }`)).settings.sandbox.image).toEqual(image);
});

test.each(['../Dockerfile', '/srv/Dockerfile', '.', './ci/'])(
  'refuses %s as the path of a Dockerfile',
  async (path) => {
    expect(await onlyError(`sandbox: { image: "${path}" }`)).toContain('from the top of the repository');
  },
);

test("keeps a service's $NAME out of the settings, which are stored with each run", async () => {
  const yaml = 'sandbox: { services: { db: { image: postgres, env: { USER: test, PASSWORD: $DB_PASSWORD } } } }';
  const { settings, secrets } = await loadClean(yaml, { env: { ...ENV, DB_PASSWORD: 'a-password' } });
  expect(settings.sandbox.services[0].env).toEqual({ USER: 'test', PASSWORD: { ref: '$DB_PASSWORD' } });
  expect(secrets.values()).toContain('a-password');
});

test('refuses services beside a host sandbox', async () => {
  const error = await onlyError('sandbox: { kind: host, services: { db: postgres } }');
  expect(error).toContain('sandbox.services: Services are containers');
});
