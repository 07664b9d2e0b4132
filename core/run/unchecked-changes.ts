import { type EntryOf, entriesOf, type JournalEntry } from './journal.ts';

/**
 * The steps that changed files after the last entry that `isCheck`. Changes count from then or from the last delivery,
 * and not from the start of a run, which may only finish what an earlier one began.
 */
export function uncheckedChanges(
  entries: readonly JournalEntry[],
  isCheck: (entry: JournalEntry) => boolean,
): EntryOf<'tool_call'>[] {
  const settled = entries.findLastIndex(
    (entry) => isCheck(entry) || (entry.type === 'ended' && entry.data.kind === 'delivered'),
  );
  return entriesOf(entries.slice(settled + 1), 'tool_call').filter(({ data }) => data.tree);
}
