import { safeParse, type z } from 'zod';
import { nearest } from '../../support/spelling.ts';
import { isMap } from '../fields.ts';
import { type Form, formOf } from '../forms.ts';
import { frontMatterSchema } from '../schema.ts';
import { blockIn, type Draft, take } from './draft.ts';

export const IGNORED_BLOCKS: Record<string, string> = {
  workspace: 'Each run gets a fresh clone in a container, and its work is kept in Redis.',
  observability: 'Drover always serves its page, and `drover status` shows the same in a terminal.',
  worker: 'For more machines, run `drover start --role worker` on each, with the same Redis.',
};

export const IGNORED_AGENT_KEYS: Record<string, string> = {
  max_turns: 'A run lasts until the agent finishes, within budget.run_steps, run_minutes and issue_usd.',
  max_retry_backoff_ms: 'Outages are waited out, and other failures wait for a person.',
  max_concurrent_agents_by_state: 'Only max_concurrent_agents limits how many run at once.',
};

/** The blocks that Symphony and Drover both have. */
const SHARED_BLOCKS = ['tracker', 'polling', 'agent', 'hooks', 'server'];

export function setAsideWhatIsIgnored(draft: Draft): void {
  const { data, env, findings } = draft;
  const agent = blockIn(data, 'agent');
  for (const [key, why] of Object.entries(IGNORED_AGENT_KEYS)) {
    if (take(agent, key) !== undefined) findings.advise(['agent', key], `This is ignored. ${why}`);
  }
  for (const [key, why] of Object.entries(IGNORED_BLOCKS)) {
    const block = take(data, key);
    if (block === undefined) continue;
    for (const path of isMap(block) ? Object.keys(block).map((inner) => [key, inner]) : [[key]]) {
      findings.advise(path, `This is ignored. ${why}`);
    }
  }

  const form = formOf(frontMatterSchema(env));
  const fields = form?.kind === 'block' ? form.shape : {};
  for (const [key, value] of Object.entries(data)) {
    if (SHARED_BLOCKS.includes(key) || !isHomeMade(key, value, fields)) continue;
    take(data, key);
    findings.warn([key], 'This is not a setting of Symphony or of Drover, so it is ignored.');
  }
}

/** A team's own block may have the name of one of Drover's. Only its keys tell that from a slip in a limit. */
function isHomeMade(key: string, value: unknown, fields: z.ZodRawShape): boolean {
  const name = nearest(key, Object.keys(fields));
  const field = name === undefined ? undefined : fields[name];
  if (!field) return true;
  if (name === key && (typeof value === 'string' || safeParse(field, value).success)) return false;
  return !hasKnownKey(value, field);
}

/** Or a misspelling of one, in the block itself or in any block of a list or a map. */
function hasKnownKey(value: unknown, field: z.core.$ZodType): boolean {
  const form = formWithin(field);
  if (form?.kind === 'block') {
    return isMap(value) && Object.keys(value).some((key) => nearest(key, Object.keys(form.shape)) !== undefined);
  }
  const items = form?.kind === 'map' && isMap(value) ? Object.values(value) : [value].flat();
  return form !== undefined && 'of' in form && items.some((item) => hasKnownKey(item, form.of));
}

function formWithin(field: z.core.$ZodType): Form | undefined {
  const { def } = (field as z.core.$ZodTypes)._zod;
  return formOf(field) ?? ('innerType' in def ? formWithin(def.innerType) : undefined);
}
