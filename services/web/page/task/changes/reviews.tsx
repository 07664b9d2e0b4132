import { h } from 'preact';
import type { PullView, Review } from '../../../../api/contract.ts';
import { Markdown } from '../../text/markdown.tsx';
import { Icon } from '../../ui/icon.tsx';
import { Logo } from '../../ui/logo.tsx';
import { Ago } from '../../ui/time.tsx';

const VERDICTS = {
  approve: { icon: 'done', tone: 'good', text: 'Approved' },
  request_changes: { icon: 'retry', tone: 'warn', text: 'Changes requested' },
  comment: { icon: 'comment', tone: 'plain', text: 'Commented' },
} as const;

function Reply({ body }: { body: string }) {
  return (
    <div class="message">
      <p class="row">
        <Logo />
        <strong>Drover</strong>
      </p>
      <Markdown text={body} />
    </div>
  );
}

const repliesIn = ({ replies }: PullView, thread: string | null) =>
  replies.filter((reply) => reply.thread === thread).map(({ body }) => h(Reply, { body }));

function Sent({ review, pull }: { review: Review; pull: PullView }) {
  const { icon, tone, text } = VERDICTS[review.verdict];
  return (
    <article class="stack">
      <header class="row">
        <Icon name={icon} tone={tone} />
        <strong>{text}</strong>
        <Ago time={review.at} />
      </header>
      {review.body && <Markdown text={review.body} />}
      {review.comments.map(({ thread, path, line, body }) => (
        <div key={thread} class="panel stack thread">
          <code class="faint">{line === null ? path : `${path}:${line}`}</code>
          <Markdown text={body} />
          {repliesIn(pull, thread)}
        </div>
      ))}
    </article>
  );
}

/** They are about earlier commits, whose lines have moved, so they stand apart from the diff. */
export function Reviews({ pull }: { pull: PullView }) {
  if (pull.reviews.length === 0) return null;
  return (
    <section class="conversation stack" aria-label="Reviews">
      <h2>Reviews</h2>
      {pull.reviews.map((review) => (
        <Sent key={review.id} review={review} pull={pull} />
      ))}
      {repliesIn(pull, null)}
    </section>
  );
}
