import { ago, moment } from '../lib/format.ts';
import { createStore, useStore } from '../lib/store.ts';

const tick = createStore(0);
setInterval(() => tick.set(tick.get() + 1), 20_000);

export function Ago({ time }: { time: string }) {
  useStore(tick);
  return (
    <time class="faint figure" dateTime={time} title={moment(time)}>
      {ago(time, Date.now())}
    </time>
  );
}
