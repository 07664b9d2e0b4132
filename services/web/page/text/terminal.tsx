import './text.css';
import { h } from 'preact';
import { useMemo } from 'preact/hooks';
import { spansOf } from './control-sequences.ts';

export function Terminal({ text }: { text: string }) {
  return useMemo(
    () => (
      <pre class="terminal">
        {spansOf(text.trimEnd()).map((span) => h('span', { class: span.classes.join(' ') }, span.text))}
      </pre>
    ),
    [text],
  );
}
