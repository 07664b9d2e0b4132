import { useEffect } from 'preact/hooks';
import { createStore, useStore } from '../lib/store.ts';
import { type ApiFailure, request } from './api.ts';
import { poll } from './polling.ts';

const REMEMBERED = 40;

/** After a failure, `data` is the last that was read. */
export interface Resource<Data> {
  data?: Data;
  failure?: ApiFailure;
}

interface Pace {
  isFixed?: boolean;
  intervalMs?: number;
}

function createEntry(path: string) {
  const store = createStore<Resource<unknown>>({});
  let text: string | undefined;
  let [asked, shown] = [0, 0];
  let watchers = 0;
  let stop = () => {};

  async function read() {
    const turn = ++asked;
    const { data, failure } = store.get();
    try {
      const fresh = await request(path);
      // An older answer must not undo what a newer one has shown.
      if (turn < shown) return;
      shown = turn;
      if (fresh !== text || failure) store.set({ data: JSON.parse(fresh) });
      text = fresh;
    } catch (error) {
      if (turn > shown) store.set({ data, failure: error as ApiFailure });
    }
  }

  /** Everything that shows a path shares one poll of it. */
  function watch({ isFixed, intervalMs }: Pace) {
    if (watchers++ === 0) stop = poll(async () => (isFixed && text !== undefined ? undefined : read()), intervalMs);
    return () => --watchers === 0 && stop();
  }

  return { store, watch, isWatched: () => watchers > 0 };
}

const entries = new Map<string, ReturnType<typeof createEntry>>();
const nothing = createStore<Resource<unknown>>({});

function entryOf(path: string) {
  const entry = entries.get(path) ?? createEntry(path);
  entries.delete(path);
  for (const [other, { isWatched }] of entries) if (entries.size >= REMEMBERED && !isWatched()) entries.delete(other);
  entries.set(path, entry);
  return entry;
}

/** What a route gives, kept up to date, unless it `isFixed`. A view that is opened again starts with what it had. */
export function useResource<Data>(path: string | null, { isFixed, intervalMs }: Pace = {}): Resource<Data> {
  const entry = path === null ? null : entryOf(path);
  useEffect(() => entry?.watch({ isFixed, intervalMs }), [entry, isFixed, intervalMs]);
  return useStore(entry?.store ?? nothing) as Resource<Data>;
}
