import { randomBytes } from 'node:crypto';
import { onTestFinished, vi } from 'vitest';
import { docker, openSandbox, removeImagesLabelled } from './harness.ts';

export const BASE = process.env.DROVER_BASE_IMAGE || 'node:24-bookworm';

/** An image of the current test's own: the base with these Dockerfile instructions. What is built on it goes with it. */
export function configureImage(...instructions) {
  const name = `drover-test-${randomBytes(6).toString('hex')}`;
  const id = docker('create', '--network=none', BASE, 'true');
  docker('commit', ...[`LABEL ${name}=1`, ...instructions].flatMap((line) => ['--change', line]), id, name);
  docker('rm', id);
  onTestFinished(() => removeImagesLabelled(name));
  return name;
}

/** As `configureImage`, after `script` has run in the base. It replaces the base image too, until the test ends. */
export async function deriveImage(script, ...instructions) {
  await (await openSandbox('docker')).close();
  const id = docker('create', '--network=none', BASE, 'sh', '-c', script);
  const image = `drover-test-${id.slice(0, 12)}`;
  const label = ['--change', `LABEL ${image}=1`];
  // Both stages of a build inherit the label, so that neither is left behind.
  vi.stubEnv('DROVER_BASE_IMAGE', docker('commit', ...label, id));
  docker('start', '--attach', id);
  docker('commit', ...instructions.flatMap((line) => ['--change', line]), ...label, id, image);
  docker('rm', id);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    return removeImagesLabelled(image);
  });
  return image;
}
