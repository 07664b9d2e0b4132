import { useLayoutEffect, useRef } from 'preact/hooks';
import { Button } from '../../ui/button.tsx';
import type { Draft, LineComment } from './draft.ts';

export function LineCommentBox({ comment, draft, note }: { comment: LineComment; draft: Draft; note: string }) {
  const box = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    if (comment.body === '') box.current?.focus();
  }, []);

  function onKeyDown({ key }: KeyboardEvent) {
    if (key !== 'Escape') return;
    if (comment.body.trim() === '') draft.discard(comment);
    else box.current?.blur();
  }

  return (
    <div class="composer field stack line-comment">
      <textarea
        ref={box}
        aria-label={`Your comment on line ${comment.line} of ${comment.path}`}
        placeholder="What should change here?"
        value={comment.body}
        onInput={(event) => draft.write({ ...comment, body: event.currentTarget.value })}
        onKeyDown={onKeyDown}
      />
      <div class="row">
        <span class="caption">{note}</span>
        <Button class="push" kind="quiet" onClick={() => draft.discard(comment)}>
          Discard
        </Button>
      </div>
    </div>
  );
}
