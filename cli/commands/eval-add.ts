import { addTask, readTask } from '../../services/evals/suites/add.ts';
import type { Recipe } from '../../services/evals/suites/parts.ts';
import { redactData } from '../../support/redact.ts';
import { type Place, taskNamed, withStores } from '../wiring/stores.ts';
import { wireSuites } from '../wiring/suites.ts';

export async function evalAdd(identifier: string, options: Place & Recipe & { name?: string; json?: boolean }) {
  const past = await withStores(options, async (stores) => readTask(stores, await taskNamed(stores, identifier)));
  const parts = await wireSuites(options);
  const addition = redactData(await addTask(parts, past, options), parts.redact);

  const ok = addition?.fate === 'added' || addition?.fate === 'present';
  if (options.json) console.log(JSON.stringify({ ok, ...addition, findings: parts.exam.findings }, null, 2));
  else if (addition?.fate === 'added') console.log('\nRead its CASE.md, and see that it asks for all that is checked.');
  return ok ? 0 : 1;
}
