import { useRef } from 'preact/hooks';
import { useKeys } from '../lib/keys.ts';
import { Icon } from './icon.tsx';

interface Props {
  label: string;
  value: string;
  onChange(value: string): void;
  onEnter?(backwards: boolean): void;
}

export function Search({ label, value, onChange, onEnter }: Props) {
  const input = useRef<HTMLInputElement>(null);
  useKeys({ '/': () => input.current?.select() });

  function onKeyDown({ key, shiftKey }: KeyboardEvent) {
    if (key === 'Enter') onEnter?.(shiftKey);
    if (key === 'Escape') input.current?.blur();
  }

  return (
    <label class="search field row">
      <Icon name="search" />
      <input
        ref={input}
        type="search"
        maxLength={200}
        aria-label={label}
        placeholder={label}
        value={value}
        onInput={(event) => onChange(event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      {!value && <kbd>/</kbd>}
    </label>
  );
}
