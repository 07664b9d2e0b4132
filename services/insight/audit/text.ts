/** An audit, for a terminal. */

import { count, dollars, plural, utcMinute } from '../../../core/text/format.ts';
import { paragraphs } from '../../../core/text/markdown.ts';
import { shortLine, table } from '../../../core/text/table.ts';
import type { Access, Audit, Use } from './audit.ts';

/** The rest are in the JSON. */
const SHOWN_USES = 12;
const SHOWN_REFUSALS = 30;
const NAME_LENGTH = 60;

function list(uses: readonly Use[]): string {
  const shown = uses.slice(0, SHOWN_USES).map(({ name, uses }) => `${shortLine(name, NAME_LENGTH)} (${count(uses)})`);
  return [...shown, ...(uses.length > shown.length ? [`and ${count(uses.length - shown.length)} more`] : [])].join(
    ', ',
  );
}

function section(title: string, { declared, observed }: Access, undeclared: string): string {
  const rows = declared.map(({ name, verdict, uses }, index) => [
    index === 0 ? 'declared' : '',
    `${verdict.padEnd(5)}  ${name} (${count(uses)})`,
  ]);
  return `${title}\n${table([...(rows.length > 0 ? rows : [['declared', undeclared]]), ['observed', list(observed) || 'none']])}`;
}

function spend({ spend }: Audit): string {
  const rows = spend.map(({ name, limit, most }) => {
    const amount = name.endsWith('usd') ? dollars : count;
    return [`budget.${name}`, `limit ${amount(limit)}`, `most ${amount(most)}`];
  });
  return `Spend\n${table(rows)}`;
}

function refusals({ refused }: Audit): string {
  const rows = refused
    .slice(0, SHOWN_REFUSALS)
    .map(({ what, subject, rule, times, issues }) => [
      shortLine(subject, NAME_LENGTH),
      rule === null ? 'permissions.network' : `${what === 'delivery' ? '' : 'permissions.'}${what} "${rule}"`,
      `${plural(times, 'time')}, in ${issues.slice(0, 3).join(', ')}${issues.length > 3 ? ' and others' : ''}`,
    ]);
  const more = refused.length > rows.length ? `\n  and ${count(refused.length - rows.length)} more` : '';
  return `Attempts refused\n${table(rows) || '  none'}${more}`;
}

function verdict({ accepted_at, widened }: Audit): string {
  if (accepted_at === null) {
    return 'No audit has been accepted, so there is nothing to compare with.\nIf this is as it should be, run `drover audit --accept`.';
  }
  const since = `since the audit accepted at ${utcMinute(Date.parse(accepted_at))}`;
  if (widened.length === 0) return `Authority has not widened ${since}.`;
  return `Authority has WIDENED ${since}:\n${table(widened.map((line) => [line]))}\nIf that is as it should be, run \`drover audit --accept\`.`;
}

function acceptance({ widened }: Audit): string {
  const news = widened.length > 0 ? `, with what has widened:\n${table(widened.map((line) => [line]))}\n` : '. ';
  return `Accepted${news}Later audits are compared with this one.`;
}

export function auditText(audit: Audit, { isAccepted }: { isAccepted: boolean }): string {
  const { runs, since, unused } = audit;
  return paragraphs(
    since === null
      ? 'No run is on record yet.'
      : `Observed in ${plural(runs, 'run')} since ${utcMinute(Date.parse(since))}. The numbers in brackets count uses.`,
    section('Hosts', audit.hosts, 'none'),
    section('Tools', audit.tools, 'all allowed'),
    section('Commands', audit.commands, 'all allowed'),
    section('Paths', audit.paths, 'all allowed'),
    section(
      'Secrets in the sandbox (a use is a tool call that names one; programs read them unseen)',
      audit.secrets,
      'none',
    ),
    section('Models', audit.models, 'none'),
    spend(audit),
    `Grants never used\n${table(unused.map(({ what, name }) => [what, name])) || '  none'}`,
    refusals(audit),
    isAccepted ? acceptance(audit) : verdict(audit),
  );
}
