import type { RunEvent } from '../../../../api/contract.ts';
import { count, inWords, shortSha } from '../../lib/format.ts';
import type { IconName, Tone } from '../../ui/icon.tsx';
import { describeOutcome } from './outcomes.ts';
import { type DataOf, type Description, markdown, terminal } from './step.ts';

const RULINGS = {
  allowed: { icon: 'shield', tone: 'plain', label: 'Allowed' },
  asked: { icon: 'shield', tone: 'warn', label: 'Needs approval' },
  approved: { icon: 'shield', tone: 'good', label: 'Approved' },
  denied: { icon: 'denied', tone: 'bad', label: 'Refused' },
} as const;

const CHECKS = { passed: 'good', flaky: 'warn', failed: 'bad' } as const;

function said(icon: IconName, tone: Tone, label: string, text: string): Description {
  return { icon, tone, label, summary: text, sections: [markdown('', text)] };
}

function describeNetwork({ reached, refused, by }: DataOf<'network'>): Description {
  const facts = { By: inWords(by), Refused: refused.join(', '), Reached: reached.join(', ') };
  return refused.length > 0
    ? { icon: 'denied', tone: 'bad', label: 'Refused', summary: facts.Refused, isCode: true, facts }
    : { icon: 'globe', tone: 'plain', label: 'Network', summary: facts.Reached, isCode: true, facts };
}

/** For an event that a later version of Drover wrote. */
export function describeUnknown({ type, data }: { type: string; data: unknown }): Description {
  const sections = [terminal('Data', JSON.stringify(data, null, 2) ?? '')];
  return {
    icon: 'dot',
    tone: 'plain',
    label: inWords(type),
    summary: JSON.stringify(data) ?? '',
    isCode: true,
    sections,
  };
}

/** Any event but a call. */
export function describeMark(event: RunEvent, hasBegun: boolean): Description {
  const { type, data } = event;
  switch (type) {
    case 'prepared': {
      const summary = `${data.base} at ${shortSha(data.base_sha)}`;
      const facts = { Base: summary, 'Hosts that setup used': data.hosts.join(', ') };
      return hasBegun
        ? { icon: 'retry', tone: 'violet', label: 'Resumed', summary: 'In a fresh sandbox', ms: data.ms, facts }
        : { icon: 'box', tone: 'plain', label: 'Sandbox', summary, ms: data.ms, facts };
    }
    case 'instruction':
      return said('file', 'plain', 'Instruction', data.text);
    case 'note':
      return data.from === 'person'
        ? said('person', 'accent', 'Steering', data.text)
        : said('drover', 'accent', 'Drover', data.text);
    case 'aside':
      return said('drover', 'plain', 'Drover', data.text);
    case 'compacted':
      return {
        ...said('compact', 'violet', 'Compacted', data.summary),
        facts: { 'Replies kept': count(data.kept_replies) },
      };
    case 'model_switch': {
      const facts = { From: data.from, To: data.to, Reason: inWords(data.reason) };
      const summary = `${data.from} → ${data.to} (${data.reason})`;
      return { icon: 'switch', tone: 'violet', label: 'Model switch', summary, facts };
    }
    case 'reported':
      return said('subAgent', 'violet', 'Reported', data.text);
    case 'overflowed':
      return said('alert', 'warn', 'Too long', `${data.model} refused a request as too long.`);
    case 'images_refused':
      return said('alert', 'warn', 'No images', `${data.model} refused ${data.names.join(', ')}.`);
    case 'warning':
      return said('alert', 'warn', 'Warning', data.text);
    case 'reached_out':
      return {
        icon: 'globe',
        tone: 'plain',
        label: 'Network',
        summary: data.host,
        isCode: true,
        facts: { Host: data.host },
      };
    case 'network':
      return describeNetwork(data);
    case 'ruling': {
      const facts = { Rule: `${data.key}: ${data.pattern}` };
      return {
        ...RULINGS[data.result],
        summary: data.subject,
        isCode: true,
        facts,
        sections: [terminal('Subject', data.subject)],
      };
    }
    case 'committed': {
      const sections = [terminal('Paths', data.paths?.join('\n') ?? '')];
      return {
        icon: 'commit',
        tone: 'plain',
        label: 'Commit',
        summary: shortSha(data.sha),
        isCode: true,
        facts: { Commit: data.sha },
        sections,
      };
    }
    case 'check':
      return {
        icon: data.result === 'failed' ? 'canceled' : 'done',
        tone: CHECKS[data.result],
        label: `Check ${data.result}`,
        summary: data.command,
        isCode: true,
        ms: data.ms,
        facts: { Commit: shortSha(data.sha) },
        sections: [terminal('Command', data.command), terminal('Output', data.output)],
      };
    case 'rejected':
      return { ...said('retry', 'warn', 'Sent back', data.text), summary: data.failure.message };
    case 'ended':
      return describeOutcome(data);
    default:
      return describeUnknown(event);
  }
}
