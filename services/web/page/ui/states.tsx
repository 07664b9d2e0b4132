import type { ComponentChildren } from 'preact';
import { Sentence } from '../text/markdown.tsx';
import { Icon, type IconName, type Tone } from './icon.tsx';

interface Props {
  icon: IconName;
  tone?: Tone;
  title: string;
  children?: ComponentChildren;
}

/** Fills a view that has nothing to show, and says why. */
export function Empty({ icon, tone = 'plain', title, children }: Props) {
  return (
    <div class="empty">
      <Icon name={icon} tone={tone} />
      <h2>{title}</h2>
      {children}
    </div>
  );
}

export function Callout({ icon, tone = 'plain', title, children }: Props) {
  return (
    <section class="callout" data-tone={tone} aria-label={title}>
      <Icon name={icon} />
      <div class="stack">
        <h2>
          <Sentence text={title} />
        </h2>
        {children}
      </div>
    </section>
  );
}

export function Loading() {
  return (
    <div class="loading stack" role="status" aria-label="Loading">
      <div />
      <div />
      <div />
    </div>
  );
}

export function Problem({ message }: { message: string | null }) {
  return (
    message && (
      <p class="problem" role="alert">
        {message}
      </p>
    )
  );
}
