import type { Detector } from './toolchain.ts';

/** Before this, the `go` line named the language's version, and any newer release would do. */
const FIRST_BINDING_MINOR = 21;

export const go: Detector = (files) => {
  if (!files.paths.includes('go.mod')) return null;
  const lines = `${files.read('go.work')}\n${files.read('go.mod')}`.matchAll(/^(?:toolchain go|go )1\.(\d+)/gm);
  const minor = Math.max(...Array.from(lines, ([, digits]) => Number(digits)));
  const isVendored = files.paths.includes('vendor/modules.txt');
  return {
    name: 'Go',
    image: minor >= FIRST_BINDING_MINOR ? `golang:1.${minor}` : 'golang:1',
    setup: isVendored ? [] : ['go mod download'],
    setupInputs: ['**/go.mod', '**/go.sum', 'go.work*'],
    checks: ['go vet ./...', 'go test ./...'],
    warnings: [],
  };
};
