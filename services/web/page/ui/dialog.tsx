import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { IconButton } from './button.tsx';

interface Props {
  title: string;
  narrow?: boolean;
  onClose(): void;
  children: ComponentChildren;
}

/** Open for as long as it is rendered. The browser keeps the focus inside, and gives it back afterwards. */
export function Dialog({ title, narrow, onClose, children }: Props) {
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    return () => dialog?.close();
  }, []);
  return (
    <dialog
      ref={ref}
      class={narrow ? 'narrow' : ''}
      aria-label={title}
      onCancel={onClose}
      onPointerDown={({ target }) => target === ref.current && onClose()}
    >
      <header class="bar">
        <h2 class="clipped">{title}</h2>
        <IconButton class="push" icon="close" label="Close" onClick={onClose} />
      </header>
      {children}
    </dialog>
  );
}
