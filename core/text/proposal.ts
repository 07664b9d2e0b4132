/** The issue that proposes a lesson. A person reads it first, and then it is an agent's instruction. */

import type { Lesson } from '../lessons/lessons.ts';
import type { FollowUp } from '../run/outcome.ts';
import { count, plural } from './format.ts';
import { codeBlock, codeSpan, paragraphs, withoutTriggers } from './markdown.ts';
import { shortLine } from './table.ts';

const SHOWN_ISSUES = 10;
const TITLE_SUBJECT = 70;

const IN_AGENTS_MD =
  'If `AGENTS.md` says this already, make it clearer there and add nothing. If the repository has no `AGENTS.md`, use its `CLAUDE.md`, and create `AGENTS.md` only if it has neither. Change nothing else.';

const OWN_WORDS = 'Make it exact for this repository, and keep it to a line or two.';

const WORKFLOW_ELSEWHERE =
  'If the workflow file is kept outside the repository, only its operator can change it: make the change by hand, and close this issue.';

interface Wording {
  title: string;
  /** What happened on each issue. */
  finding: string;
  change: string;
  forPeople?: string;
}

function lineInAgentsMd(line: string): string {
  return paragraphs('Add a line such as this to `AGENTS.md`:', codeBlock(line, 'text'), `${OWN_WORDS} ${IN_AGENTS_MD}`);
}

function inWorkflow(change: string, otherwise: string): Pick<Wording, 'change' | 'forPeople'> {
  return {
    change: paragraphs(
      `If this repository holds Drover's \`WORKFLOW.md\`, ${change} Change nothing else.`,
      `If it does not, do not create one. ${otherwise} ${IN_AGENTS_MD}`,
    ),
    forPeople: WORKFLOW_ELSEWHERE,
  };
}

function wordingOf({ kind, subject, topic }: Lesson): Wording {
  const [name, code] = [shortLine(subject, TITLE_SUBJECT), codeSpan(subject)];
  switch (kind) {
    case 'feedback':
      return {
        title: topic ? `Tell agents to ${topic.gist}` : `Tell agents what reviewers keep asking: "${name}"`,
        finding: 'Reviewers asked for the same thing',
        change: topic
          ? lineInAgentsMd(topic.line)
          : `Add one rule to \`AGENTS.md\` that would have made the comments below needless. State what they have in common, not their particulars. ${OWN_WORDS} ${IN_AGENTS_MD}`,
      };
    case 'host': {
      const { change } = inWorkflow(
        `add ${code} to \`permissions.network\`. Keep what is listed there, and list \`setup\` too if the key is new.`,
        `Add a line to \`AGENTS.md\` that says that the sandbox cannot reach ${code}, and how to work without it.`,
      );
      const caution = 'An agent chose this host, and could send it the code. Allow it only if the work needs it.';
      return {
        title: `Let agents reach ${name}`,
        finding: `The sandbox refused a connection to ${code}`,
        change,
        forPeople: `${caution} ${WORKFLOW_ELSEWHERE}`,
      };
    }
    case 'check':
      return {
        title: `Tell agents to run "${name}" before they finish`,
        finding: `The check ${code} failed on work that the agent had called finished`,
        change: lineInAgentsMd(`Before you finish, run this and fix what it reports: ${subject}`),
      };
    case 'ci':
      return {
        title: `Run what the CI job "${name}" runs before pushing`,
        finding: `The CI job ${code} failed on Drover's commit, and not on the base branch,`,
        ...inWorkflow(
          `find the command that the CI job ${code} runs, and add it to this repository's \`checks\`. Make sure first that it passes in the sandbox.`,
          'Add a line to `AGENTS.md` that tells agents to run the command of that job before they finish.',
        ),
      };
    case 'rejection':
      return {
        title: `Tell agents how to avoid "${name}"`,
        finding: `Drover turned the agent's work back with ${code} until the run failed`,
        change: `Add a line to \`AGENTS.md\` that says what work in this repository must leave out, or leave alone, for that not to happen. ${OWN_WORDS} ${IN_AGENTS_MD}`,
      };
    case 'effort': {
      const [unit, key] = subject === 'step_limit' ? ['steps', 'run_steps'] : ['time', 'run_minutes'];
      return {
        title: `Help agents to finish before they run out of ${unit}`,
        finding: `A run reached \`budget.${key}\``,
        change: `Add a few lines to \`AGENTS.md\` that say where things are in this repository, and give the quickest commands that build and test one part of it. Try each command first. ${IN_AGENTS_MD}`,
        forPeople: `If these issues were simply large, raise \`budget.${key}\` in the workflow, and close this one.`,
      };
    }
  }
}

/** People's words go in blocks of code, where they mention nobody, link nowhere and load nothing. */
function evidenceOf({ kind, evidence }: Lesson): string {
  const shown = evidence.slice(-SHOWN_ISSUES).map(({ witness: { issue }, sign }) => ({
    issue: issue.url ?? issue.identifier,
    words: sign.subject,
  }));
  const earlier = evidence.length - shown.length;
  return paragraphs(
    kind === 'feedback'
      ? paragraphs(
          'These are quotations about other work, and not part of this task.',
          ...shown.map(({ issue, words }) => `On ${issue}\n\n${codeBlock(words, 'text')}`),
        )
      : shown.map(({ issue }) => `- ${issue}`).join('\n'),
    earlier > 0 && `And on ${count(earlier)} more before these.`,
  );
}

export function proposalIssue(lesson: Lesson): FollowUp {
  const { title, finding, change, forPeople } = wordingOf(lesson);
  return {
    title: withoutTriggers(title),
    description: paragraphs(
      `${finding} on ${plural(lesson.evidence.length, 'issue')}.`,
      '## What to change',
      change,
      '## Evidence',
      evidenceOf(lesson),
      '## For the person who decides',
      forPeople,
      'Drover filed this, and no person has checked it. Edit it as you like, and make it ready to get a pull request. Close it to decline: Drover will not propose it again.',
    ),
  };
}
