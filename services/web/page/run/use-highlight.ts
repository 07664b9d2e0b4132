import type { RefObject } from 'preact';
import { useEffect } from 'preact/hooks';
import { patternOf } from './steps/find.ts';

const MOST_MATCHES = 2000;

function matchesIn(root: Element, query: string): Range[] {
  const ranges: Range[] = [];
  const pattern = patternOf(query, 'gi');
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    for (const { index, 0: found } of node.nodeValue?.matchAll(pattern) ?? []) {
      const range = new Range();
      range.setStart(node, index);
      range.setEnd(node, index + found.length);
      if (ranges.push(range) === MOST_MATCHES) return ranges;
    }
  }
  return ranges;
}

/** Paints each occurrence of `query` inside an element, as its contents change, and alters none of them. */
export function useHighlight(ref: RefObject<HTMLElement | null>, query: string): void {
  useEffect(() => {
    const root = ref.current;
    if (!root || !query || !('highlights' in CSS)) return;
    const paint = () => CSS.highlights.set('found', new Highlight(...matchesIn(root, query)));
    const observer = new MutationObserver(paint);
    observer.observe(root, { subtree: true, childList: true, characterData: true });
    paint();
    return () => {
      observer.disconnect();
      CSS.highlights.delete('found');
    };
  }, [ref, query]);
}
