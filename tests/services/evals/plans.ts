import { contenderOf, parseVariant } from '../../../core/eval/variants.ts';
import { load } from '../../config/workflow-files.ts';

export const CAP = { usd: 10, tokens: null };
export const FRESH = { id: 'evaluation', startedAt: 0, spent: { usd: 0, tokens: 0 }, trials: [] };

export const caseNamed = (id) => ({
  id,
  hash: `hash of ${id}`,
  instruction: 'Mend it.',
  start: { url: '/srv/app.git', commit: 'c'.repeat(40) },
  setup: null,
  setupInputs: null,
  checks: [{ run: 'sh judge', timeoutMs: 1000 }],
  hidden: [{ path: 'judge', mode: '100644', content: Buffer.from('true') }],
  solution: null,
});

/** Every variant has the one workflow, whatever file it names. */
export async function planOf({ yaml = '', cases = [caseNamed('x')], variants = ['a.md'], trialsEach = 1 } = {}) {
  const { workflow } = await load(yaml);
  const contenders = [];
  for (const text of variants) {
    const taken = contenders.map(({ variant }) => variant);
    contenders.push(contenderOf(parseVariant(text), workflow, taken));
  }
  return { suite: { name: 'suite', folder: '/suite', cases }, contenders, trialsEach };
}
