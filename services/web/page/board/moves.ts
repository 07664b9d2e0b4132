import type { BoardColumn } from '../../../api/contract.ts';
import { changeIssue } from '../data/actions.ts';
import { createStore, useStore } from '../lib/store.ts';
import { toast } from '../ui/toasts.tsx';

/** Columns by identifier, for moves that the server has not confirmed. */
const underWay = createStore<Record<string, string>>({});

export async function moveCard(identifier: string, column: string): Promise<void> {
  underWay.set({ ...underWay.get(), [identifier]: column });
  try {
    await changeIssue(identifier, { column });
    toast(`Moved ${identifier} to ${column}.`);
  } catch (error) {
    toast(`${identifier} was not moved. ${(error as Error).message}`, 'bad');
  }
  const { [identifier]: _, ...rest } = underWay.get();
  underWay.set(rest);
}

/** The columns with each card where it was dropped, without waiting for the server. */
export function useMoves(columns: readonly BoardColumn[]): BoardColumn[] {
  const moves = useStore(underWay);
  const placed = columns.flatMap(({ name, cards }) =>
    cards.map((card) => ({ card, in: moves[card.identifier] ?? name })),
  );
  return columns.map((column) => {
    const cards = placed.filter((each) => each.in === column.name).map(({ card }) => card);
    return { ...column, cards, total: column.total - column.cards.length + cards.length };
  });
}
