import { readFileSync } from 'node:fs';

const UNITS = { ms: 0, s: 1, MiB: 1, KiB: 0, requests: 0, times: 2 };

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[Math.floor((sorted.length - 1) / 2)] + sorted[Math.floor(sorted.length / 2)]) / 2;
}

export function shown(value, unit) {
  return `${value.toFixed(value < 10 && unit === 'ms' ? 1 : UNITS[unit])} ${unit}`;
}

export function print(name, text) {
  console.log(`\n${name}: ${text}`);
}

/** `target` is the most that the figure should be. */
export function figure(name, value, unit, target?) {
  const verdict = target === undefined ? '' : ` (target ${target}: ${value <= target ? 'met' : 'MISSED'})`;
  print(name, shown(value, unit) + verdict);
}

/** What Linux says of a process. The processor time includes that of the programs that it has run. */
export function useOf({ pid }) {
  const status = readFileSync(`/proc/${pid}/status`, 'utf8');
  const mib = (name) => Number(new RegExp(`${name}:\\s+(\\d+)`).exec(status)[1]) / 1024;
  const ticks = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11, 15);
  return {
    residentMib: mib('VmRSS'),
    peakMib: mib('VmHWM'),
    cpuSeconds: ticks.reduce((sum, each) => sum + Number(each), 0) / 100,
  };
}

export async function timed(work) {
  const startedAt = performance.now();
  await work();
  return performance.now() - startedAt;
}

export async function inTurn(count, work) {
  const results = [];
  for (let index = 0; index < count; index++) results.push(await work(index));
  return results;
}
