import type { RunSummary } from '../../../../api/contract.ts';
import { shortSha } from '../../lib/format.ts';
import { type DataOf, type Description, markdown, terminal } from './step.ts';

export const OUTCOMES: Record<NonNullable<RunSummary['outcome']>, Pick<Description, 'icon' | 'tone' | 'label'>> = {
  delivered: { icon: 'branch', tone: 'good', label: 'Delivered' },
  verified: { icon: 'shield', tone: 'accent', label: 'Checks run' },
  unchanged: { icon: 'info', tone: 'warn', label: 'No changes' },
  asked: { icon: 'question', tone: 'warn', label: 'Asked' },
  planned: { icon: 'list', tone: 'warn', label: 'Planned' },
  needs_approval: { icon: 'shield', tone: 'warn', label: 'Needs approval' },
  over_budget: { icon: 'paused', tone: 'warn', label: 'Over budget' },
  failed: { icon: 'alert', tone: 'bad', label: 'Failed' },
  stopped: { icon: 'paused', tone: 'plain', label: 'Stopped' },
};

function contentOf(outcome: DataOf<'ended'>): Pick<Description, 'summary' | 'sections' | 'facts'> {
  const saying = (text: string) => ({ summary: text, sections: [markdown('', text)] });
  switch (outcome.kind) {
    case 'delivered': {
      const { title, sha, base } = outcome.delivery;
      return {
        ...saying(outcome.report.summary),
        summary: title,
        facts: { Title: title, Commit: shortSha(sha), Base: base },
      };
    }
    case 'unchanged':
      return saying(outcome.report.summary);
    case 'verified': {
      const lines = outcome.evidence.checks.map(({ command, result }) => `${result}: ${command}`);
      return { summary: lines.join(', '), sections: [terminal('Checks', lines.join('\n'))] };
    }
    case 'asked':
      return saying(outcome.question);
    case 'planned':
      return saying(outcome.plan);
    case 'needs_approval': {
      const lines = outcome.requests.map(({ action, subject }) => `${action} ${subject}`);
      return { summary: lines.join(', '), sections: [terminal('Requests', lines.join('\n'))] };
    }
    case 'over_budget':
      return saying('The budget has no room for the next step.');
    case 'failed': {
      const { message, fix, output } = outcome.failure;
      return {
        summary: message,
        sections: [markdown('', message), terminal('Output', output ?? ''), markdown('What to do', fix)],
      };
    }
  }
}

export function describeOutcome(outcome: DataOf<'ended'>): Description {
  return { ...OUTCOMES[outcome.kind], ...contentOf(outcome) };
}
