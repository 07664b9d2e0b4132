import type { NewReview, PullView } from '../../../../api/contract.ts';
import { review, useAttempt } from '../../data/actions.ts';
import { plural } from '../../lib/format.ts';
import { submitOnModEnter } from '../../lib/keys.ts';
import { Button } from '../../ui/button.tsx';
import { Problem } from '../../ui/states.tsx';
import { toast } from '../../ui/toasts.tsx';
import { Group } from '../sidebar.tsx';
import { type Draft, keyOf } from './draft.ts';
import { LineCommentBox } from './line-comment.tsx';

export function ReviewForm({ pull, draft }: { pull: PullView; draft: Draft }) {
  const { isBusy, problem, attempt } = useAttempt();
  const written = Object.values(draft.comments).filter(({ body }) => body.trim() !== '');
  const outdated = Object.values(draft.comments).filter(({ sha }) => sha !== pull.head_sha);
  const isEmpty = written.length === 0 && draft.body.trim() === '';

  const send = (verdict: NewReview['verdict']) =>
    attempt(async () => {
      const comments = written.map(({ path, line, body }) => ({ path, line, body }));
      await review(pull.identifier, { verdict, body: draft.body, comments });
      draft.clear();
      toast(verdict === 'approve' ? 'Approved.' : 'Sent. The agent starts another round.');
    });

  function submit(event: Event) {
    event.preventDefault();
    if (!isEmpty) void send('request_changes');
  }

  return (
    <Group title="Your review">
      <form class="stack" onSubmit={submit} onKeyDown={submitOnModEnter}>
        <textarea
          class="field review-body"
          aria-label="Review"
          placeholder="Say what should change…"
          value={draft.body}
          readOnly={isBusy}
          onInput={(event) => draft.setBody(event.currentTarget.value)}
        />
        {outdated.map((comment) => (
          <LineCommentBox
            key={keyOf(comment)}
            comment={comment}
            draft={draft}
            note={`${comment.path}:${comment.line}, before the last push`}
          />
        ))}
        <p class="faint">
          {written.length > 0
            ? `With ${plural(written.length, 'line comment')}.`
            : 'Pick a line number to comment on it.'}
        </p>
        <Problem message={problem} />
        <div class="row even">
          <Button type="submit" aria-disabled={isBusy || isEmpty}>
            Request changes
          </Button>
          <Button aria-disabled={isBusy} onClick={() => send('approve')}>
            Approve
          </Button>
        </div>
      </form>
    </Group>
  );
}
