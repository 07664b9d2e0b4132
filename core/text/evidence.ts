/** What Drover writes on a pull request. */

import type { Issue } from '../issue.ts';
import { markSection, originMarker, withoutMarkers } from '../pull-request.ts';
import type { Usage } from '../run/budget.ts';
import { type Caution, type CheckResult, type Delivery, type Report, verificationOf } from '../run/outcome.ts';
import type { Work } from '../task/task.ts';
import { cost, count, duration, plural, shortSha } from './format.ts';
import { blocksOf, clip, codeSpan, inert, inertLine, inertQuote, paragraphs } from './markdown.ts';

const SUMMARY_LENGTH = 12_000;
const ROUND_LENGTH = 1_500;
const TEMPLATE_LENGTH = 15_000;
const PATH_LENGTH = 160;
const DESCRIPTION_HEADING = /\b(description|summary|overview|what|changes)\b/i;

const RESULTS: Record<CheckResult['result'], string> = {
  passed: '✅ passed',
  flaky: '⚠️ flaky: failed once, then passed',
  failed: '❌ failed',
};

const CAUTIONS: Record<Caution['kind'], string> = {
  removed_tests: 'Tests removed or renamed in',
  skipped_tests: 'Tests skipped, or others singled out, in',
  changed_checks: 'What the checks run is changed in',
};

function cautionList(cautions: Delivery['cautions']): string | null {
  if (!cautions?.shown.length) return null;
  const lines = cautions.shown.map(({ kind, path, details, more }) => {
    const named = details.length > 0 ? `: ${details.map((detail) => codeSpan(detail)).join(', ')}` : '';
    return `- ${CAUTIONS[kind]} ${codeSpan(clip(path, PATH_LENGTH))}${named}${more > 0 ? ` and ${count(more)} more` : ''}`;
  });
  if (cautions.more > 0) lines.push(`- The like in ${plural(cautions.more, 'more file')}`);
  return paragraphs('⚠️ **Look closely.** This pull request changes what the checks prove.', lines.join('\n'));
}

function verdict({ evidence, pull, pushed }: Work): string {
  const head = pull?.headSha ?? pushed?.sha ?? '';
  if (evidence?.checks.length === 0) return '**Not verified.** The workflow names no checks to run.';
  const verification = verificationOf(evidence, head);
  if (!evidence || verification === 'not_run') return `**Not verified.** The checks have not run on ${head}.`;

  const rows = evidence.checks.map(
    ({ command, result, ms }) =>
      `| ${codeSpan(command).replaceAll('|', '\\|')} | ${RESULTS[result]} | ${duration(ms)} |`,
  );
  return paragraphs(
    `${verification === 'passed' ? '**Verified.**' : '**The checks fail.**'} Drover ran the checks on ${head} in a clean sandbox.`,
    ['| Check | Result | Time |', '|---|---|---|', ...rows].join('\n'),
  );
}

/** Drover's part of the body. The agent's words are quoted, so they cannot pass for Drover's evidence. */
export function evidenceSection(work: Work, issue: Issue, usage: Usage, mark: string): string {
  const [first, ...rounds] = work.pushed?.summaries ?? [];
  const link = issue.url ? `[${issue.identifier}](${issue.url})` : issue.identifier;
  return paragraphs(
    first && inertQuote(first.text, SUMMARY_LENGTH),
    ...rounds.map(({ sha, text }) => `Then, in ${sha}:\n\n${inertQuote(text, ROUND_LENGTH)}`),
    `Issue: ${link} ${inertLine(issue.title)}`,
    issue.closesByKeyword && `Closes ${issue.url}`,
    verdict(work),
    cautionList(work.pushed?.cautions),
    // Work always costs something, so a count of nothing is one that was lost.
    `Cost: ${usage.outputTokens > 0 ? cost(usage) : 'not known'}`,
    originMarker(issue.id, mark),
  );
}

/** The agent's words in a section that `evidenceSection` wrote. */
export function summaryIn(section: string): string {
  const quoted = section.split(/\r?\n/).filter((line) => line === '' || line.startsWith('>'));
  return quoted
    .map((line) => line.replace(/^> ?/, ''))
    .join('\n')
    .trim();
}

/** A new pull request's body: the section, under the template's heading for a description if it has one. */
export function pullRequestBody(section: string, template: string | null): string {
  const text = withoutMarkers(clip(template ?? '', TEMPLATE_LENGTH)).replace(/\r\n?/g, '\n');
  const at = endOfDescriptionHeading(text);
  const rest = text.slice(at).replace(/^\s*\n/, '');
  return paragraphs(text.slice(0, at).trimEnd(), markSection(section), rest.trimEnd());
}

/** 0 if there is none. Headings inside comments and code are not places where anything would show. */
function endOfDescriptionHeading(template: string): number {
  let end = 0;
  for (const block of blocksOf(template)) {
    end += block.raw.length;
    const isIt = block.type === 'heading' && DESCRIPTION_HEADING.test(block.text);
    // The parser drops a repeated link definition, which would put the count out.
    if (isIt && template.endsWith(block.raw, end)) return end;
  }
  return 0;
}

/** The agent's answer in one thread, or its summary where it gave none. `sha` is the commit that it added. */
export function threadReply(report: Report, thread: string | null, sha: string | null): string {
  const text = report.replies.find((reply) => reply.thread === thread)?.body ?? report.summary;
  return paragraphs(inert(clip(text, SUMMARY_LENGTH)), sha ? `Pushed as ${shortSha(sha)}.` : 'Nothing was changed.');
}
