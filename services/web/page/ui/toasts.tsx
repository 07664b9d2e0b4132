import { createStore, useStore } from '../lib/store.ts';
import { IconButton } from './button.tsx';
import { Icon } from './icon.tsx';

const SHOWN_MS = 4000;

const current = createStore<{ text: string; tone: 'good' | 'bad' } | null>(null);

/** Replaces the toast that is showing. Bad news stays until it is dismissed. */
export function toast(text: string, tone: 'good' | 'bad' = 'good'): void {
  const shown = { text, tone };
  current.set(shown);
  if (tone === 'good') setTimeout(() => current.get() === shown && current.set(null), SHOWN_MS);
}

export function Toasts() {
  const shown = useStore(current);
  return (
    <div class="toasts" aria-live="polite">
      {shown && (
        <div class="panel row" key={shown}>
          <Icon name={shown.tone === 'good' ? 'done' : 'alert'} tone={shown.tone} />
          {shown.text}
          <IconButton icon="close" label="Dismiss" onClick={() => current.set(null)} />
        </div>
      )}
    </div>
  );
}
