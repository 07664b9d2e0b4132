import type { IssueView, Message, Conversation as Messages, TaskView } from '../../../api/contract.ts';
import { useResource } from '../data/resource.ts';
import { OutsideLink } from '../text/link.tsx';
import { Markdown } from '../text/markdown.tsx';
import { Icon } from '../ui/icon.tsx';
import { Logo } from '../ui/logo.tsx';
import { Problem } from '../ui/states.tsx';
import { Ago } from '../ui/time.tsx';
import { Composer } from './composer.tsx';

const PLACEHOLDERS: Partial<Record<TaskView['phase'], string>> = {
  queued: 'Steer the agent…',
  running: 'Steer the agent. It reads this at its next step…',
  waiting: 'Reply, and the agent goes on…',
  review: 'Mention @drover to ask for another round…',
};

function Entry({ message: { from, at, body }, isReceived }: { message: Message; isReceived: boolean }) {
  const heading = (
    <>
      {from === 'drover' ? (
        <Logo />
      ) : (
        <span class="avatar">
          <Icon name="person" />
        </span>
      )}
      <strong>{from === 'drover' ? 'Drover' : 'A person'}</strong>
      {at && <Ago time={at} />}
    </>
  );
  // The status comment says little that is not beside it already.
  if (from === 'drover' && body.startsWith('**Drover: ')) {
    return (
      <details class="message">
        <summary class="row">
          {heading}
          <span class="faint">· keeps a status comment</span>
          <Icon name="forward" tone="plain" />
        </summary>
        <Markdown text={body} />
      </details>
    );
  }
  return (
    <article class="message">
      <header class="row">
        {heading}
        {isReceived && <span class="faint">· received</span>}
      </header>
      <Markdown text={body} />
    </article>
  );
}

/** `issue` is there only on the built-in board, which is the only one that takes comments from here. */
export function Conversation({ task, issue }: { task: TaskView | undefined; issue: IssueView | undefined }) {
  const remote = useResource<Messages>(task && !issue ? `/tasks/${task.identifier}/conversation` : null);
  const messages: (Message & { received?: boolean })[] | undefined =
    issue?.comments.map((each) => ({
      ...each,
      at: each.created_at,
      from: each.author === 'drover' ? 'drover' : 'person',
    })) ?? remote.data?.messages;
  return (
    <section class="conversation stack" aria-label="Conversation">
      <h2>Conversation</h2>
      {messages?.length === 0 && <p class="faint">Nothing has been said yet.</p>}
      {!messages && <Problem message={remote.failure?.message ?? null} />}
      {messages?.map((message) => (
        <Entry key={message.id} message={message} isReceived={message.received ?? false} />
      ))}
      {issue && (
        <Composer
          identifier={issue.identifier}
          purpose="Comment"
          placeholder={(task && PLACEHOLDERS[task.phase]) ?? 'Leave a comment…'}
        />
      )}
      {!issue && task?.url && (
        <p class="faint">
          To steer the agent, <OutsideLink href={task.url}>comment on the issue</OutsideLink>.
        </p>
      )}
    </section>
  );
}
