const RING = 'M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2Z';

/** Strokes on a grid of 16. */
const PATHS = {
  alert: 'M8 2.2 14.3 13.3H1.7ZM8 6.6v3M8 11.4v.1',
  back: 'm9.5 3.5-4.5 4.5 4.5 4.5',
  backlog:
    'M6.9 2.1a6 6 0 0 1 2.2 0M6.9 13.9a6 6 0 0 0 2.2 0M2.1 6.9a6 6 0 0 0 0 2.2M13.9 6.9a6 6 0 0 1 0 2.2M3.1 4.6l1.5-1.5M11.4 3.1l1.5 1.5M3.1 11.4l1.5 1.5M11.4 12.9l1.5-1.5',
  board: 'M2.5 2.5h4v11h-4ZM9.5 2.5h4v7h-4Z',
  box: 'M8 1.8 13.5 4.8v6.4L8 14.2 2.5 11.2V4.8ZM2.5 4.8 8 8l5.5-3.2M8 8v6.2',
  branch:
    'M4.5 2v8.5m0 0a1.75 1.75 0 1 0 0 3.5 1.75 1.75 0 0 0 0-3.5ZM11.5 6a1.75 1.75 0 1 0 0-3.5 1.75 1.75 0 0 0 0 3.5Zm0 0c0 3-4 2.5-6.5 4.4',
  canceled: `${RING}M6 6l4 4M10 6l-4 4`,
  chart: 'M3 13.5V9M8 13.5v-11M13 13.5V6',
  check: 'm3.5 8.5 3 3 6-7',
  close: 'm4 4 8 8M12 4l-8 8',
  comment:
    'M3.5 3h9A1.5 1.5 0 0 1 14 4.5V10a1.5 1.5 0 0 1-1.5 1.5H8L5 14v-2.5H3.5A1.5 1.5 0 0 1 2 10V4.5A1.5 1.5 0 0 1 3.5 3Z',
  commit: 'M8 5.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5ZM1.5 8h4M10.5 8h4',
  compact: 'M2.5 8h11M5.5 2.8 8 5.3l2.5-2.5M5.5 13.2 8 10.7l2.5 2.5',
  denied: `${RING}M3.8 3.8l8.4 8.4`,
  diff: 'M8 2.5v7M4.5 6h7M4.5 13h7',
  done: `${RING}M5.5 8.2l1.8 1.8 3.2-3.8`,
  dot: 'M8 7a1 1 0 1 0 0 2 1 1 0 0 0 0-2Z',
  down: 'M8 3v10M4 9l4 4 4-4',
  drover: 'm3.5 4 4 4-4 4M9 4l4 4-4 4',
  edit: 'm10.5 2.7 2.8 2.8-7.5 7.5-3.3.5.5-3.3Z',
  external: 'M5 11l6-6M6 4.5h5.5V10',
  file: 'M4 2h5l3.5 3.5V14H4ZM9 2v3.5h3.5',
  forward: 'm6.5 3.5 4.5 4.5-4.5 4.5',
  globe: `${RING}M2 8h12M8 2c-3 3-3 9 0 12M8 2c3 3 3 9 0 12`,
  high: 'M3.5 12.5V10M8 12.5V7M12.5 12.5v-9',
  info: `${RING}M8 7.5v3.3M8 5.2v.1`,
  keyboard:
    'M2.5 4h11a1 1 0 0 1 1 1v6a1 1 0 0 1-1 1h-11a1 1 0 0 1-1-1V5a1 1 0 0 1 1-1ZM5.5 9.5h5M4.5 6.6h.1M8 6.6h.1M11.4 6.6h.1',
  link: 'm6.5 9.5 3-3M7.2 4.3l.9-.9a3.2 3.2 0 0 1 4.5 4.5l-.9.9M8.8 11.7l-.9.9a3.2 3.2 0 0 1-4.5-4.5l.9-.9',
  list: 'M7 4.5h6.5M7 11.5h6.5M2 4.5l1 1 1.8-2M2 11.5l1 1 1.8-2',
  lock: 'M3.5 7h9v6.5h-9ZM5.5 7V5a2.5 2.5 0 0 1 5 0v2',
  low: 'M3.5 12.5V10M8 12.5v-.1M12.5 12.5v-.1',
  medium: 'M3.5 12.5V10M8 12.5V7M12.5 12.5v-.1',
  merge:
    'M4.5 5.5V14m0-8.5a1.75 1.75 0 1 0 0-3.5 1.75 1.75 0 0 0 0 3.5Zm0 0c.5 3 3 4 5.5 4m0 0a1.75 1.75 0 1 0 3.5 0 1.75 1.75 0 0 0-3.5 0Z',
  model: 'M8 2c.5 3.5 2.5 5.5 6 6-3.5.5-5.5 2.5-6 6-.5-3.5-2.5-5.5-6-6 3.5-.5 5.5-2.5 6-6Z',
  moon: 'M13.5 9.5A5.8 5.8 0 0 1 6.5 2.5a5.8 5.8 0 1 0 7 7Z',
  move: 'M2.5 8h8M7.5 5l3 3-3 3M13.5 3v10',
  paused: `${RING}M6.5 6v4M9.5 6v4`,
  person: 'M8 2.5a2.6 2.6 0 1 0 0 5.2 2.6 2.6 0 0 0 0-5.2ZM3 13.5c.6-4.3 9.4-4.3 10 0',
  plus: 'M8 3v10M3 8h10',
  question: `${RING}M6.3 6.5a1.7 1.7 0 1 1 2.5 1.5c-.5.3-.8.5-.8 1M8 11v.1`,
  ready: RING,
  retry: 'M3 8a5 5 0 1 0 1.6-3.7L2.8 6M2.7 2.8V6h3.2',
  review: `${RING}M8 6a2 2 0 1 0 0 4 2 2 0 0 0 0-4ZM8 7.4v1.2`,
  search: 'M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9ZM10.4 10.4l3.1 3.1',
  shield: 'M8 2l5 1.8V8c0 3-2.2 5-5 6-2.8-1-5-3-5-6V3.8Z',
  spinner: 'M8 2a6 6 0 1 1-6 6',
  stop: `${RING}M6.4 6.4h3.2v3.2H6.4ZM7.5 7.5h1v1h-1Z`,
  subAgent: 'M3.5 2.5V7a3 3 0 0 0 3 3H13M10 7l3 3-3 3',
  sun: 'M8 5.3a2.7 2.7 0 1 0 0 5.4 2.7 2.7 0 0 0 0-5.4ZM8 1.5v1M8 13.5v1M1.5 8h1M13.5 8h1M3.4 3.4l.7.7M11.9 11.9l.7.7M3.4 12.6l.7-.7M11.9 4.1l.7-.7',
  switch: 'M2.5 5h10.5M10.5 2.5 13 5l-2.5 2.5M13.5 11H3M5.5 8.5 3 11l2.5 2.5',
  system: 'M2 3h12v8H2ZM6 13.7h4',
  terminal: 'm3 4.5 3.5 3.5L3 11.5M8.5 12H13',
  tool: 'M9 2 3.5 9H8l-1 5 5.5-7H8Z',
  urgent:
    'M5 2.5h6A2.5 2.5 0 0 1 13.5 5v6a2.5 2.5 0 0 1-2.5 2.5H5A2.5 2.5 0 0 1 2.5 11V5A2.5 2.5 0 0 1 5 2.5ZM8 5.2v3.3M8 10.7v.1',
  working: `${RING}M8 5.2a2.8 2.8 0 0 1 0 5.6ZM9.2 6.5v3`,
};

export type IconName = keyof typeof PATHS;
export type Tone = 'plain' | 'accent' | 'good' | 'warn' | 'bad' | 'violet';

/** Only decoration, unless it has a `label`. */
export function Icon({ name, tone, label }: { name: IconName; tone?: Tone; label?: string }) {
  return (
    <svg
      class="icon"
      data-icon={name}
      data-tone={tone}
      role="img"
      aria-label={label}
      aria-hidden={label === undefined}
      width="16"
      height="16"
      viewBox="0 0 16 16"
      fill="none"
      stroke="currentColor"
      stroke-width="1.4"
      stroke-linecap="round"
      stroke-linejoin="round"
    >
      <path d={PATHS[name]} />
    </svg>
  );
}
