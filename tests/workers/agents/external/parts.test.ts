import { describe, expect, it } from 'vitest';
import { commandCall } from '../../../../workers/agents/codex/items.ts';
import { Mail } from '../../../../workers/agents/external/mail.ts';
import { recapOf } from '../../../../workers/agents/external/recap.ts';
import { STALL_MS, Watchdog } from '../../../../workers/agents/external/watchdog.ts';

const note = (text) => ({ type: 'note', data: { from: 'person', text } });
const step = (output) => ({ type: 'tool_call', data: { name: 'bash', callId: 'c', arguments: '{}', output } });

describe('the watchdog', () => {
  function watch(msLeft) {
    const time = { now: 0, awake: () => time.now };
    const runEntries = [];
    const watchdog = new Watchdog({ runEntries, msLeft: () => msLeft }, time);
    const alarmIn = (ms, isWaitingForModel = false) => {
      time.now += ms;
      return watchdog.alarm(isWaitingForModel);
    };
    return { watchdog, runEntries, alarmIn };
  }

  it('finds a stall only in unbroken silence, of which a wait for the model is no part', () => {
    const { watchdog, alarmIn } = watch(Infinity);
    expect(alarmIn(STALL_MS - 1)).toBeNull();
    watchdog.heard();
    expect([alarmIn(STALL_MS - 1), alarmIn(9 * STALL_MS, true), alarmIn(STALL_MS - 1)]).toEqual([null, null, null]);
    expect(alarmIn(1)).toBe('stalled');
  });

  it('counts the time since the last step, however much the agent prints', () => {
    const { watchdog, runEntries, alarmIn } = watch(100);
    expect(alarmIn(99)).toBeNull();
    runEntries.push(step(''));
    expect([alarmIn(0), alarmIn(99)]).toEqual([null, null]);
    watchdog.heard();
    expect(alarmIn(1)).toBe('out_of_time');
  });
});

describe('a message that is handed over in the middle of a turn', () => {
  async function steered(...texts) {
    const [entries, inbox] = [[note('The task.')], []];
    const takeNotes = async () => {
      const notes = [...inbox];
      await Promise.resolve();
      entries.push(...notes);
      inbox.splice(0, notes.length);
    };
    const mail = new Mail({ entries, runEntries: entries, takeNotes, spec: {} }, '/agent', 0);
    await mail.opening();
    const letters = [];
    for (const text of texts) {
      inbox.push(note(text));
      letters.push(...(await Promise.all([mail.unsent(), mail.unsent()])).filter(Boolean));
    }
    return { mail, letters: letters.map(({ text }) => JSON.stringify(text)) };
  }

  it('is sent once, and is read when the model is shown it', async () => {
    const { mail, letters } = await steered('One.');
    expect(letters).toEqual([expect.stringMatching(/^"One\.\\n\\n\(/)]);
    mail.noticeIn('The task.');
    expect(mail).toMatchObject({ hasUnread: true, known: 1 });
    mail.noticeIn(letters[0]);
    expect(await mail.unread()).toBeNull();
  });

  it('is given again if the agent drops it, even if a later one gets through', async () => {
    const { mail, letters } = await steered('One.', 'Two.');
    mail.noticeIn(letters[1]);
    expect(await mail.unread()).toBe('One.\n\nTwo.');
    mail.noticeIn('Any request.');
    expect(mail.hasUnread).toBe(false);
  });
});

describe('a summary of the journal', () => {
  it('keeps every message whole, and only the latest steps', () => {
    const long = 'word '.repeat(5_000);
    const steps = Array.from({ length: 500 }, (_, index) => step(`Step ${index}. ${long}`));
    const recap = recapOf([note('Known.'), steps[0], note(long), ...steps.slice(1)], 1);
    expect(recap).toContain(long);
    expect(recap).toMatch(/440 earlier steps left out.*Step 440\..*Step 499\./s);
    expect(recap).not.toMatch(/Known|Step 439/);
    expect(recap.length).toBeLessThan(60_000);
  });

  it('warns of a call that was cut short after it had used the network', () => {
    const reached = { type: 'reached_out', data: { host: 'api.example' } };
    expect(recapOf([step(''), reached], 0)).toContain('connected to api.example');
    expect(recapOf([reached, step('')], 0)).not.toContain('api.example');
  });
});

it.each([
  [`/usr/bin/bash -c 'npm test && ls'`, 'npm test && ls'],
  [`/bin/zsh -lc "echo \\"it's\\" "'$HOME'`, `echo "it's" $HOME`],
  [`./bash -c 'npm test'`, null],
  [`/bin/sh -c 'npm test' && rm x`, null],
  [`/bin/sh -c '"$1" x' sh rm`, null],
])("judges Codex's %s by its script only if that is all of it", (shown, script) => {
  expect(commandCall('id', shown).command).toBe(script ?? shown);
});
