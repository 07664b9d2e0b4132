import './shortcuts.css';
import { useState } from 'preact/hooks';
import { useKeys } from '../lib/keys.ts';
import { IconButton } from './button.tsx';
import { Dialog } from './dialog.tsx';

/** Keys, separated by spaces, by what they do. */
export type KeyList = Record<string, string>;

export function Shortcuts({ groups }: { groups: Record<string, KeyList> }) {
  const [isOpen, setOpen] = useState(false);
  useKeys({ '?': () => setOpen(true) });
  return (
    <>
      <IconButton class="for-keyboards" icon="keyboard" label="Keyboard shortcuts" onClick={() => setOpen(true)} />
      {isOpen && (
        <Dialog title="Keyboard shortcuts" onClose={() => setOpen(false)}>
          <div class="shortcuts">
            {Object.entries(groups).map(([name, list]) => (
              <section key={name} class="stack">
                <h3 class="caption">{name}</h3>
                {Object.entries(list).map(([does, keys]) => (
                  <p key={does} class="row">
                    <span>{does}</span>
                    {keys.split(' ').map((key) => (
                      <kbd key={key}>{key}</kbd>
                    ))}
                  </p>
                ))}
              </section>
            ))}
          </div>
        </Dialog>
      )}
    </>
  );
}
