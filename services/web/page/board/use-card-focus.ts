import { useLayoutEffect, useRef } from 'preact/hooks';
import type { BoardColumn } from '../../../api/contract.ts';
import { useKeys } from '../lib/keys.ts';

export function focusedCard(): string | undefined {
  return document.activeElement?.closest<HTMLElement>('[data-card]')?.dataset.card;
}

function focus(identifier: string | undefined): void {
  if (identifier) document.querySelector<HTMLElement>(`[data-card="${CSS.escape(identifier)}"] a`)?.focus();
}

/** Arrow keys walk among the cards, and the focus stays with a card that changes its column. */
export function useCardFocus(columns: readonly BoardColumn[]): void {
  const grid = columns.map(({ cards }) => cards.map(({ identifier }) => identifier)).filter((ids) => ids.length > 0);
  const walk = (across: number, down: number) => () => {
    const from = focusedCard() ?? '';
    const at = grid.findIndex((ids) => ids.includes(from));
    if (at < 0) return focus(grid[0]?.[0]);
    const row = (grid[at]?.indexOf(from) ?? 0) + down;
    const ids = grid[at + across];
    focus(ids?.[Math.min(row, ids.length - 1)]);
  };
  const [left, right, up, down] = [walk(-1, 0), walk(1, 0), walk(0, -1), walk(0, 1)];
  useKeys({ ArrowLeft: left, ArrowRight: right, ArrowUp: up, ArrowDown: down, h: left, l: right, k: up, j: down });

  // Read before the page changes, since an element that is removed takes the focus with it.
  const before = useRef<string | undefined>(undefined);
  const isInDialog = document.querySelector('dialog[open]') !== null;
  if (!isInDialog) before.current = document.activeElement?.matches(':focus-visible') ? focusedCard() : undefined;
  useLayoutEffect(() => {
    if (document.activeElement === document.body) focus(before.current);
  });
}
