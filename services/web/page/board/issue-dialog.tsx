import './dialogs.css';
import type { BoardColumn, IssueChanges, IssueView } from '../../../api/contract.ts';
import { changeIssue, createIssue, useAttempt } from '../data/actions.ts';
import { useKept } from '../lib/kept.ts';
import { submitOnModEnter } from '../lib/keys.ts';
import { PRIORITIES } from '../task/looks.tsx';
import { Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Problem } from '../ui/states.tsx';
import { toast } from '../ui/toasts.tsx';

type Fields = Record<keyof IssueChanges, string>;

const listOf = (text: string | undefined) =>
  text
    ?.split(',')
    .map((item) => item.trim())
    .filter(Boolean);

function changesOf({ labels, blocked_by, priority, ...rest }: Partial<Fields>): IssueChanges {
  return {
    ...rest,
    labels: listOf(labels),
    blocked_by: listOf(blocked_by),
    ...(priority && { priority: Number(priority) }),
  };
}

interface Props {
  /** The card to edit. Without one, a card is created in `column`. */
  issue?: IssueView;
  column?: string;
  columns: readonly BoardColumn[];
  onClose(): void;
}

/** Only what was typed is kept and sent, so an edit undoes nothing that changed meanwhile, such as the column. */
export function IssueDialog({ issue, column, columns, onClose }: Props) {
  const [typed, setTyped] = useKept<Partial<Fields>>(`issue:${issue?.identifier ?? 'new'}`, {});
  const { isBusy, problem, attempt } = useAttempt();
  const fields: Fields = {
    title: issue?.title ?? '',
    description: issue?.description ?? '',
    column: issue?.column ?? column ?? '',
    priority: String(issue?.priority ?? 0),
    labels: issue?.labels.join(', ') ?? '',
    blocked_by: issue?.blocked_by.join(', ') ?? '',
    ...typed,
  };
  const bound = (name: keyof Fields, label: string) => ({
    'aria-label': label,
    value: fields[name],
    onInput: (event: { currentTarget: { value: string } }) => setTyped({ ...typed, [name]: event.currentTarget.value }),
  });

  function finish() {
    setTyped(null);
    onClose();
  }

  function submit(event: Event) {
    event.preventDefault();
    void attempt(async () => {
      if (issue) await changeIssue(issue.identifier, changesOf(typed));
      else toast(`Created ${(await createIssue({ ...changesOf(fields), title: fields.title })).identifier}.`);
      finish();
    });
  }

  return (
    <Dialog title={issue ? `Edit ${issue.identifier}` : 'New card'} onClose={onClose}>
      <form class="dialog-body stack issue-form" onSubmit={submit} onKeyDown={submitOnModEnter}>
        <input
          class="title"
          {...bound('title', 'Title')}
          placeholder="What should be done?"
          required
          maxLength={1000}
          autofocus
        />
        <textarea
          {...bound('description', 'Description')}
          placeholder="Describe it as you would to a teammate. Markdown works."
        />
        <div class="row wrap">
          {!issue && (
            <select class="button" {...bound('column', 'Column')}>
              {columns.map(({ name }) => (
                <option key={name}>{name}</option>
              ))}
            </select>
          )}
          <select class="button" {...bound('priority', 'Priority')}>
            {PRIORITIES.map((name, priority) => (
              <option key={name} value={priority}>
                {name}
              </option>
            ))}
          </select>
          <input class="field" {...bound('labels', 'Labels')} placeholder="Labels: bug, docs" />
          <input class="field" {...bound('blocked_by', 'Blocked by')} placeholder="Blocked by" />
        </div>
        <Problem message={problem} />
        <footer class="row">
          {Object.keys(typed).length > 0 && (
            <Button kind="quiet" onClick={finish}>
              Discard the draft
            </Button>
          )}
          <Button class="push" kind="primary" type="submit" aria-disabled={isBusy}>
            {issue ? 'Save' : 'Create card'}
          </Button>
        </footer>
      </form>
    </Dialog>
  );
}
