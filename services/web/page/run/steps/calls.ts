import { parseJsonObject } from '../../../../../core/json.ts';
import { filesIn } from '../../diff/patch.ts';
import { count, inWords } from '../../lib/format.ts';
import type { IconName } from '../../ui/icon.tsx';
import { type DataOf, type Description, markdown, type Section, terminal } from './step.ts';

const ICONS = new Map<string, IconName>([
  ['bash', 'terminal'],
  ['process', 'terminal'],
  ['read', 'file'],
  ['write', 'edit'],
  ['edit', 'edit'],
  ['apply_patch', 'edit'],
  ['search', 'search'],
  ['plan', 'list'],
  ['ask', 'question'],
  ['finish', 'done'],
]);

/** The arguments that say most about a call, best first. */
const CODE_ARGUMENTS = ['command', 'pattern', 'path', 'file_path', 'url', 'query'];
const PROSE_ARGUMENTS = ['question', 'title', 'summary', 'prompt', 'description'];

/** A model can write anything, and what is not a JSON object is shown as it came. */
function parsed(written: string): Record<string, unknown> {
  return parseJsonObject(written) ?? (written ? { arguments: written } : {});
}

const shown = (value: unknown) => (typeof value === 'string' ? value : JSON.stringify(value, null, 2));

/** Such as a path or a number, which needs no block of its own. */
function isBrief([key, text]: readonly [string, string]): boolean {
  return /^\S{1,80}$/.test(text) && !['command', 'old', 'new', 'content', ...PROSE_ARGUMENTS].includes(key);
}

export function gistOf(written: string): Pick<Description, 'summary' | 'isCode'> {
  const input = parsed(written);
  const key = [...CODE_ARGUMENTS, ...PROSE_ARGUMENTS].find((name) => typeof input[name] === 'string');
  return key
    ? { summary: shown(input[key]), isCode: CODE_ARGUMENTS.includes(key) }
    : { summary: written, isCode: true };
}

export function describeModelCall(data: DataOf<'model_call'>): Description {
  const { model, message, usage, usd, ms, truncated } = data;
  const calls = message.tool_calls;
  return {
    icon: 'model',
    tone: truncated ? 'warn' : 'plain',
    label: 'Model',
    summary:
      message.text.trim() || (calls.length > 0 ? `Calls ${calls.map(({ name }) => name).join(', ')}` : 'No reply'),
    ms,
    usage: { ...usage, usd },
    facts: {
      Model: model,
      Input: `${count(usage.input_tokens)} tokens${usage.cached_tokens ? `, ${count(usage.cached_tokens)} cached` : ''}`,
      Output: `${count(usage.output_tokens)} tokens${truncated ? ', cut short by the cap' : ''}`,
    },
    sections: [
      markdown('Reply', message.text),
      ...calls.map((call) => terminal(`Calls ${call.name}`, shown(parsed(call.arguments)))),
    ],
  };
}

export function describeToolCall(data: DataOf<'tool_call'>, written: string): Description {
  const { name, output, ms, plan, diff, sub_agent } = data;
  const files = diff ? filesIn(diff.patch, diff.truncated) : [];
  const entries = Object.entries(parsed(written)).map(([key, value]) => [key, shown(value)] as const);
  const facts = Object.fromEntries(entries.filter(isBrief).map(([key, text]) => [inWords(key), text]));
  const inputs = entries
    .filter((entry) => !isBrief(entry))
    .map(([key, text]) => (PROSE_ARGUMENTS.includes(key) ? markdown : terminal)(key, text));
  const changes: Section[] = diff ? [{ title: 'Changes', text: diff.patch, as: 'diff', files }] : [];
  const icon = sub_agent ? 'subAgent' : (ICONS.get(name) ?? 'tool');
  // An edit's arguments say the same as its diff, and less clearly.
  const sections =
    icon === 'edit' && diff
      ? [...changes, ...inputs.map((input) => ({ ...input, isFolded: true }))]
      : [...inputs, ...changes];
  const call = { icon, tone: data.is_error ? 'bad' : sub_agent ? 'violet' : 'plain', label: name, ms } as const;
  if (plan) {
    const done = plan.filter(({ status }) => status === 'done').length;
    const text = plan.map((step) => step.text).join('\n');
    const summary = `${done} of ${plan.length} done`;
    return { ...call, summary, sections: [{ title: 'Plan', text, as: 'plan', steps: plan }] };
  }
  const gist =
    name === 'apply_patch' && diff ? { summary: files.map(({ path }) => path).join(', '), isCode: true } : null;
  return {
    ...call,
    ...(gist ?? gistOf(written)),
    facts: { ...facts, Changes: diff?.patch === '' && 'It changed files, but its diff was not kept.' },
    sections: [...sections, terminal(data.is_error ? 'Error' : 'Output', output)],
  };
}
