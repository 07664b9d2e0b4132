import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import type { BoardColumn } from '../../../api/contract.ts';
import { count } from '../lib/format.ts';
import { ColumnIcon } from '../task/looks.tsx';
import { Button, IconButton } from '../ui/button.tsx';
import { DRAGGED_CARD } from './card.tsx';
import { moveCard } from './moves.ts';

interface Props {
  column: BoardColumn;
  onCreate?(): void;
  /** Absent when no more can be shown. */
  onMore?(): void;
  children: ComponentChildren;
}

export function Column({ column: { name, role, total, cards }, onCreate, onMore, children }: Props) {
  const [isTarget, setTarget] = useState(false);
  const hidden = total - cards.length;

  function onDragOver(event: DragEvent) {
    if (!event.dataTransfer?.types.includes(DRAGGED_CARD)) return;
    event.preventDefault();
    setTarget(true);
  }

  function onDrop(event: DragEvent) {
    event.preventDefault();
    setTarget(false);
    const dropped = event.dataTransfer?.getData(DRAGGED_CARD);
    if (dropped && !cards.some(({ identifier }) => identifier === dropped)) void moveCard(dropped, name);
  }

  return (
    <section
      class="column"
      aria-label={name}
      data-target={isTarget}
      onDragEnter={onDragOver}
      onDragOver={onDragOver}
      onDragLeave={(event) => event.currentTarget.contains(event.relatedTarget as Node) || setTarget(false)}
      onDrop={onDrop}
    >
      <header class="row">
        <ColumnIcon role={role} />
        <h2 class="clipped">{name}</h2>
        <span class="faint figure">{count(total)}</span>
        {onCreate && <IconButton class="push" icon="plus" label={`New card in ${name}`} onClick={onCreate} />}
      </header>
      <ul class="stack">
        {children}
        {hidden > 0 && (
          <li>
            <Button kind="quiet" disabled={!onMore} onClick={onMore}>
              {count(hidden)} more{!onMore && '. Search to find them'}
            </Button>
          </li>
        )}
      </ul>
    </section>
  );
}
