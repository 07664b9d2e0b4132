import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchDir } from '../../support/scratch.ts';
import { until } from '../../support/until.ts';

/** A shell command for the host sandbox that waits until `open` is called, or until the test is over. */
export function shellGate() {
  const dir = scratchDir();
  const [reached, opened] = [join(dir, 'reached'), join(dir, 'opened')];
  return {
    command: `touch '${reached}'; while [ -e '${reached}' ] && [ ! -e '${opened}' ]; do sleep 0.05; done`,
    reached: () => until(() => existsSync(reached)),
    open: () => writeFileSync(opened, ''),
  };
}
