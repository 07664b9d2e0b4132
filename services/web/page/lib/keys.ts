import { useLayoutEffect, useRef } from 'preact/hooks';

function isTaken(event: KeyboardEvent): boolean {
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return true;
  const isTyping = event.target instanceof Element && event.target.matches('input, textarea, select');
  return isTyping || document.querySelector('dialog[open]') !== null;
}

/** Shortcuts by `KeyboardEvent.key`, for as long as the component is shown. Typing and dialogs come first. */
export function useKeys(handlers: Record<string, (() => void) | false | undefined>): void {
  const latest = useRef(handlers);
  latest.current = handlers;
  useLayoutEffect(() => {
    function onKeyDown(event: KeyboardEvent) {
      const handler = latest.current[event.key];
      if (!handler || isTaken(event)) return;
      event.preventDefault();
      handler();
    }
    addEventListener('keydown', onKeyDown);
    return () => removeEventListener('keydown', onKeyDown);
  }, []);
}

/** For a form's `onKeyDown`: Ctrl or ⌘ with Enter submits it from any field. */
export function submitOnModEnter(event: KeyboardEvent & { currentTarget: HTMLFormElement }): void {
  if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  event.currentTarget.requestSubmit();
}

export const MOD = /Mac|iP/.test(navigator.platform) ? '⌘' : 'Ctrl';
