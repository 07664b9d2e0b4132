import './dialogs.css';
import type { BoardColumn } from '../../../api/contract.ts';
import { ColumnIcon } from '../task/looks.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { moveCard } from './moves.ts';

const EFFECTS: Partial<Record<NonNullable<BoardColumn['role']>, string>> = {
  ready: 'starts an agent',
  merging: 'merges the pull request',
};

interface Props {
  identifier: string;
  from: string;
  columns: readonly BoardColumn[];
  onClose(): void;
}

/** Dragging, for a keyboard or a finger. A card goes straight to its column, since passing through one has effects. */
export function MoveDialog({ identifier, from, columns, onClose }: Props) {
  function choose(column: string) {
    onClose();
    if (column !== from) void moveCard(identifier, column);
  }

  function onKeyDown(event: KeyboardEvent) {
    const numbered = columns[Number(event.key) - 1];
    const focused = document.activeElement;
    if (numbered) choose(numbered.name);
    else if (event.key === 'ArrowDown') (focused?.nextElementSibling as HTMLElement | null)?.focus();
    else if (event.key === 'ArrowUp') (focused?.previousElementSibling as HTMLElement | null)?.focus();
    else return;
    event.preventDefault();
  }

  return (
    <Dialog narrow title={`Move ${identifier} to…`} onClose={onClose}>
      <div class="menu" role="menu" onKeyDown={onKeyDown}>
        {columns.map(({ name, role }, index) => (
          <button
            key={name}
            type="button"
            class="row"
            role="menuitemradio"
            aria-checked={name === from}
            autofocus={name === from}
            onClick={() => choose(name)}
          >
            <ColumnIcon role={role} />
            {name}
            <span class="faint clipped">{name === from ? 'is here now' : role && EFFECTS[role]}</span>
            <kbd class="push for-keyboards">{index + 1}</kbd>
          </button>
        ))}
      </div>
    </Dialog>
  );
}
