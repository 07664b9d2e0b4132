import './board.css';
import { useRef, useState } from 'preact/hooks';
import type { BoardView } from '../../../api/contract.ts';
import { useResource } from '../data/resource.ts';
import { setTitle } from '../lib/address.ts';
import { plural } from '../lib/format.ts';
import { useKeys } from '../lib/keys.ts';
import { Pending } from '../shell/pending.tsx';
import { AttentionTo } from '../task/attention.tsx';
import { Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Search } from '../ui/search.tsx';
import { Empty } from '../ui/states.tsx';
import { Card } from './card.tsx';
import { Column } from './column.tsx';
import { IssueDialog } from './issue-dialog.tsx';
import { MoveDialog } from './move-dialog.tsx';
import { useMoves } from './moves.ts';
import { focusedCard, useCardFocus } from './use-card-focus.ts';

export const BOARD_KEYS = {
  'Go from card to card': '← ↑ ↓ →',
  'Open the card': '↵',
  'Move the card': 'M',
  'New card': 'C',
  Search: '/',
};

const PAGE = 50;
const MOST_CARDS = 1000;
const TRACKERS: Record<string, string> = {
  linear: 'Linear',
  github: 'GitHub',
  github_project: 'GitHub Projects',
  gitea: 'Gitea',
};

export function Board() {
  const [query, setQuery] = useState('');
  const [limit, setLimit] = useState(PAGE);
  /** `subject` is a column's name for `create`, and otherwise an identifier. */
  const [dialog, setDialog] = useState<{ kind: 'create' | 'move' | 'respond'; subject: string } | null>(null);
  const { data, failure } = useResource<BoardView>(`/board?${new URLSearchParams({ limit: `${limit}`, q: query })}`);
  // The cards stay while another search is on its way.
  const latest = useRef(data);
  latest.current = data ?? latest.current;
  const board = latest.current;
  const columns = useMoves(board?.columns ?? []);
  const isBuiltIn = board?.tracker === 'local';

  const open = (kind: 'create' | 'move' | 'respond', subject: string | undefined) =>
    subject && setDialog({ kind, subject });
  const close = () => setDialog(null);
  const create = () => open('create', columns[0]?.name);
  useCardFocus(columns);
  useKeys({ c: isBuiltIn && create, m: isBuiltIn && (() => open('move', focusedCard())) });
  setTitle('Board');
  if (!board) return <Pending failure={failure} />;

  const total = columns.reduce((sum, column) => sum + column.total, 0);
  const ready = columns.find(({ role }) => role === 'ready')?.name;
  const tracker = TRACKERS[board.tracker] ?? board.tracker;
  const isSubject = ({ identifier }: { identifier: string }) => identifier === dialog?.subject;
  const from = columns.find(({ cards }) => cards.some(isSubject));
  const card = from?.cards.find(isSubject);
  if (dialog?.kind === 'respond' && card?.task?.phase !== 'waiting') close();
  return (
    <>
      <div class="bar board-bar">
        <h1 class="for-wide">Board</h1>
        <span class="faint clipped for-wide">
          {plural(total, 'card')}
          {!isBuiltIn && ` · a live view of ${tracker}`}
        </span>
        <span class="push for-wide" />
        <Search label="Search the board" value={query} onChange={setQuery} />
        {isBuiltIn && (
          <Button kind="primary" icon="plus" onClick={create}>
            New card
          </Button>
        )}
      </div>
      {total > 0 ? (
        <div class="board">
          {columns.map((column) => (
            <Column
              key={column.name}
              column={column}
              onCreate={
                isBuiltIn && (column.role ?? 'ready') === 'ready' ? () => open('create', column.name) : undefined
              }
              onMore={limit < MOST_CARDS ? () => setLimit(Math.min(MOST_CARDS, 2 * limit)) : undefined}
            >
              {column.cards.map((each) => (
                <Card key={each.identifier} card={each} isMovable={isBuiltIn} onOpen={open} />
              ))}
            </Column>
          ))}
        </div>
      ) : query ? (
        <Empty icon="search" title="No card matches">
          <p>A search looks in identifiers, titles and labels.</p>
        </Empty>
      ) : (
        <Empty icon="board" title="Nothing on the board yet">
          <p>
            {isBuiltIn ? `Write a card and move it to ${ready}.` : `Move an issue to ${ready} in ${tracker}.`} An agent
            picks it up, and comes back with a pull request.
          </p>
          {isBuiltIn && <Button onClick={create}>Write the first card</Button>}
        </Empty>
      )}
      {dialog?.kind === 'create' && <IssueDialog column={dialog.subject} columns={columns} onClose={close} />}
      {dialog?.kind === 'move' && from && (
        <MoveDialog identifier={dialog.subject} from={from.name} columns={columns} onClose={close} />
      )}
      {dialog?.kind === 'respond' && card && (
        <Dialog title={`${card.identifier} ${card.title}`} onClose={close}>
          <div class="dialog-body">
            <AttentionTo identifier={card.identifier} />
          </div>
        </Dialog>
      )}
    </>
  );
}
