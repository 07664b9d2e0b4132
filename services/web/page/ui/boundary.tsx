import type { ComponentChildren } from 'preact';
import { useErrorBoundary } from 'preact/hooks';

/** Shows `fallback` in place of children that cannot be drawn, so that the rest of the page goes on. */
export function Boundary({ fallback, children }: { fallback: ComponentChildren; children: ComponentChildren }) {
  const [error] = useErrorBoundary((cause) => console.error(cause));
  return error ? fallback : children;
}
