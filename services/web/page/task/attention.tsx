import './task.css';
import type { TaskView } from '../../../api/contract.ts';
import { command, useAttempt } from '../data/actions.ts';
import { useResource } from '../data/resource.ts';
import { Diff } from '../diff/diff.tsx';
import { filesIn } from '../diff/patch.ts';
import { inWords } from '../lib/format.ts';
import { useKept } from '../lib/kept.ts';
import { Pending } from '../shell/pending.tsx';
import { OutsideLink } from '../text/link.tsx';
import { Markdown, Sentence } from '../text/markdown.tsx';
import { Terminal } from '../text/terminal.tsx';
import { Button } from '../ui/button.tsx';
import { Icon } from '../ui/icon.tsx';
import { Callout, Problem } from '../ui/states.tsx';
import { CommandButton } from './commands.tsx';
import { Composer } from './composer.tsx';
import { lookOf } from './looks.tsx';
import { useTask } from './use-task.ts';

function BudgetForm({ task }: { task: TaskView }) {
  const [usd, setUsd] = useKept(`budget:${task.identifier}`, String(Math.ceil(2 * task.budget_usd)));
  const { isBusy, problem, attempt } = useAttempt();

  function submit(event: Event) {
    event.preventDefault();
    void attempt(async () => {
      await command(task.identifier, { command: 'budget', argument: usd });
      setUsd(null);
    });
  }

  return (
    <form class="row wrap" onSubmit={submit}>
      <label class="field row budget">
        <span class="faint">$</span>
        <input
          aria-label="New budget"
          inputMode="decimal"
          required
          value={usd}
          onInput={(event) => setUsd(event.currentTarget.value)}
        />
      </label>
      <Button kind="primary" type="submit" aria-disabled={isBusy}>
        Set the budget
      </Button>
      <Problem message={problem} />
    </form>
  );
}

function Subject({ task: { question, approval, failure, next_step } }: { task: TaskView }) {
  if (question) return <Markdown text={question} />;
  if (approval?.plan) return <Markdown text={approval.plan} />;
  if (approval) {
    const lines = approval.requests.map(({ action, subject }) => `${inWords(action)}: ${subject}`);
    const [patch, omission] = approval.diff?.split(/^(?=\[Not shown: )/m) ?? [];
    return (
      <>
        <Terminal text={lines.join('\n')} />
        {patch && <Diff files={filesIn(patch, omission !== undefined)} />}
        {omission && <Sentence text={omission.slice(1, -2)} />}
      </>
    );
  }
  return (
    <>
      {failure?.output?.trim() && <Terminal text={failure.output} />}
      <Sentence text={failure?.fix ?? next_step} />
    </>
  );
}

/** A task from `drover run` has no card to comment on. */
function Answer({ task: { identifier, next_step } }: { task: TaskView }) {
  const { issue, card } = useTask(identifier);
  if (issue) return <Composer identifier={identifier} purpose="Answer" placeholder="Answer the agent…" />;
  return card && <Sentence text={next_step} />;
}

/** What a waiting task needs from a person, with the means to give it. */
export function Attention({ task }: { task: TaskView }) {
  const { identifier, question, approval, commands, url } = task;
  if (task.phase !== 'waiting') return null;
  const { name, tone } = lookOf(task);
  const offered = question ? [] : commands.filter((each) => (approval ? /approve|deny/ : /retry/).test(each));
  const needsBudget = task.reason_code === 'budget';
  return (
    <Callout icon={name} tone={tone} title={task.reason}>
      <Subject task={task} />
      {question && !url && <Answer task={task} />}
      <div class="row wrap attention-actions">
        {needsBudget && <BudgetForm task={task} />}
        {offered.map((each, index) => (
          <CommandButton
            key={each}
            identifier={identifier}
            name={each}
            approval={approval?.id}
            kind={index === 0 && !needsBudget ? 'primary' : undefined}
          />
        ))}
        {url && (
          <OutsideLink class="button" href={url}>
            {question ? 'Answer on the issue' : 'Reply on the issue'}
            <Icon name="external" />
          </OutsideLink>
        )}
      </div>
    </Callout>
  );
}

/** For a view that has only the task's summary. */
export function AttentionTo({ identifier }: { identifier: string }) {
  const { data, failure } = useResource<TaskView>(`/tasks/${identifier}`);
  return data ? <Attention task={data} /> : <Pending failure={failure} />;
}
