import type { ComponentChildren } from 'preact';
import type { EvaluationReport } from '../../../evals/report/report.ts';

const HUES = 6;

export interface Props {
  report: EvaluationReport;
}

/** A variant is known throughout the page by the letter and the colour of its place in the ranking. */
export function markOf(place: number): { letter: string; hue: number } {
  return { letter: place < 26 ? String.fromCharCode(65 + place) : String(place + 1), hue: place % HUES };
}

export function VariantName({ report, name }: Props & { name: string }) {
  const { letter, hue } = markOf(report.variants.findIndex((variant) => variant.name === name));
  return (
    <span class="variant" title={name}>
      <span class="variant-mark" data-hue={hue} aria-hidden="true">
        {letter}
      </span>
      <span class="variant-name">{name}</span>
    </span>
  );
}

interface PanelProps {
  title: string;
  /** How to read it. */
  note?: ComponentChildren;
  controls?: ComponentChildren;
  children: ComponentChildren;
}

export function Panel({ title, note, controls, children }: PanelProps) {
  return (
    <section class="panel" aria-label={title}>
      <header class="row wrap">
        <h2>{title}</h2>
        {controls}
      </header>
      {children}
      {note && <footer>{note}</footer>}
    </section>
  );
}

interface TableProps {
  heading: readonly string[];
  /** Its cells hold words, and not figures. */
  isProse?: boolean;
  children: ComponentChildren;
}

/** On a narrow screen it scrolls sideways. */
export function Table({ heading, isProse, children }: TableProps) {
  return (
    <div class={isProse ? 'scrolling in-words' : 'scrolling'}>
      <table>
        <thead>
          <tr>
            {heading.map((name) => (
              <th key={name} scope="col">
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </div>
  );
}
