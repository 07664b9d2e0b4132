import { comment, useAttempt } from '../data/actions.ts';
import { useKept } from '../lib/kept.ts';
import { submitOnModEnter } from '../lib/keys.ts';
import { Button } from '../ui/button.tsx';
import { Problem } from '../ui/states.tsx';

interface Props {
  identifier: string;
  /** Both post a comment. */
  purpose: 'Comment' | 'Answer';
  placeholder: string;
}

export function Composer({ identifier, purpose, placeholder }: Props) {
  const [body, setBody] = useKept(`${purpose}:${identifier}`, '');
  const { isBusy, problem, attempt } = useAttempt();

  function submit(event: Event) {
    event.preventDefault();
    if (body.trim() === '') return;
    void attempt(async () => {
      await comment(identifier, { body });
      setBody(null);
    });
  }

  return (
    <form class="composer field stack" onSubmit={submit} onKeyDown={submitOnModEnter}>
      <textarea
        name={purpose}
        aria-label={purpose}
        placeholder={placeholder}
        value={body}
        readOnly={isBusy}
        onInput={(event) => setBody(event.currentTarget.value || null)}
        onKeyDown={(event) => event.key === 'Escape' && event.currentTarget.blur()}
      />
      <div class="row">
        <Problem message={problem} />
        <Button class="push" kind="primary" type="submit" aria-disabled={isBusy || body.trim() === ''}>
          {purpose}
        </Button>
      </div>
    </form>
  );
}
