import { createStore, type Store, useStore } from './store.ts';

const stores = new Map<string, Store<unknown>>();

/** Where the browser refuses storage, values last until the page is left. */
function storeOf(key: string): Store<unknown> {
  const store = createStore<unknown>(null);
  try {
    store.set(JSON.parse(localStorage.getItem(key) ?? 'null'));
  } catch {}
  store.subscribe(() => {
    try {
      if (store.get() === null) localStorage.removeItem(key);
      else localStorage.setItem(key, JSON.stringify(store.get()));
    } catch {}
  });
  stores.set(key, store);
  return store;
}

/** State that outlives its component and a reload, such as what a person has typed. Setting null forgets it. */
export function useKept<Value>(name: string, initial: Value): [Value, (value: Value | null) => void] {
  const key = `drover:${name}`;
  const store = (stores.get(key) ?? storeOf(key)) as Store<Value | null>;
  return [useStore(store) ?? initial, store.set];
}
