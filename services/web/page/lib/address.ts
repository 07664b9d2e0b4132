import { createStore, useStore } from './store.ts';

const SETTLE_MS = 150;

const path = createStore(location.pathname);
const fragment = createStore(location.hash);

function readAddress(): void {
  path.set(location.pathname);
  fragment.set(location.hash);
}
addEventListener('popstate', readAddress);

/** `/tasks/ENG-1` is `['tasks', 'ENG-1']`. */
export function usePath(): string[] {
  return useStore(path).split('/').filter(Boolean);
}

export function go(address: string, how: 'pushState' | 'replaceState' = 'pushState'): void {
  clearTimeout(unwritten);
  history[how](null, '', address);
  readAddress();
}

/** Follows the page's own links without loading it again. */
export function interceptLinks(): void {
  addEventListener('click', (event) => {
    const link = event.target instanceof Element ? event.target.closest('a') : null;
    const isPlain = !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey || event.defaultPrevented);
    if (!link || link.target || link.origin !== location.origin || !isPlain) return;
    event.preventDefault();
    go(link.href);
  });
}

let unwritten: ReturnType<typeof setTimeout> | undefined;

/** A value in the address's fragment, such as `#step=12`, which works in a saved file too. */
export function useFragment(name: string): [string | null, (value: string | null) => void] {
  function set(value: string | null) {
    const values = new URLSearchParams(fragment.get().slice(1));
    if (value === null) values.delete(name);
    else values.set(name, value);
    fragment.set(values.size > 0 ? `#${values}` : '');
    // Browsers ration changes to the history, so a run of them is written once.
    clearTimeout(unwritten);
    unwritten = setTimeout(() => history.replaceState(null, '', currentAddress()), SETTLE_MS);
  }
  return [new URLSearchParams(useStore(fragment).slice(1)).get(name), set];
}

export function currentAddress(): string {
  return location.href.replace(/#.*/, '') + fragment.get();
}

export function setTitle(title: string): void {
  document.title = `${title} · Drover`;
}
