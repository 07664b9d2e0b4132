import { LinearBoard } from '../../../adapters/boards/linear/linear-board.ts';
import { LocalBoard } from '../../../adapters/boards/local/local-board.ts';
import { Outage } from '../../../core/errors.ts';
import { startLinear } from '../../doubles/linear/server.ts';
import { startRedis } from '../../support/redis.ts';

/** A board on a Linear double. `settings` replace the defaults, and may hold an `apiKey` or a `token`, and a `rateBudget`. */
export function boardOn(
  linear,
  { apiKey = linear.apiKey, token = async () => apiKey, rateBudget = rateBudgetInMemory(), ...settings } = {},
) {
  const defaults = {
    kind: 'linear',
    team: 'ENG',
    projectSlug: null,
    assignee: null,
    apiKey: { ref: '$LINEAR_API_KEY' },
    endpoint: linear.url,
    columns: { ready: 'Todo', working: 'In Progress', review: 'In Review', done: 'Done' },
    requiredLabels: [],
  };
  return new LinearBoard({ settings: { ...defaults, ...settings }, token, rateBudget });
}

export async function connectedLinear(options) {
  const linear = await startLinear(options);
  const board = boardOn(linear);
  await board.connect();
  return { linear, board };
}

export function rateBudgetInMemory() {
  return {
    pausedUntil: 0,
    async admit() {
      if (Date.now() < this.pausedUntil) throw new Outage('Linear', 'paused', { retryAt: this.pausedUntil });
    },
    note() {},
    async pauseUntil(time) {
      this.pausedUntil = time;
    },
  };
}

/** What a poller does: each call polls from where the last one ended. */
export function pollerOf(board) {
  let cursor = null;
  return async (recheck = []) => {
    const changes = await board.poll(cursor, recheck);
    cursor = changes.cursor;
    return changes;
  };
}

export async function requestsMadeBy(linear, act) {
  const before = linear.requests.length;
  await act();
  return linear.requests.length - before;
}

export function failureOf(promise) {
  return promise.then(
    () => Promise.reject(new Error('It did not fail')),
    (error) => error,
  );
}

export const idsOf = (items) => items.map((item) => item.id);

/*
 * A driver gives the contract suite a way to `open` the board as a new process would, the name of its ready column,
 * and a `person` who uses it. The person's methods take an issue as `create` returned it.
 */

export async function linearDriver(options) {
  const linear = await startLinear(options);
  const person = {
    create: (fields) => linear.createIssue(fields),
    move: ({ id }, column) => linear.move(id, column),
    edit: ({ id }, fields) => linear.edit(id, fields),
    comment: ({ id }, body) => linear.comment(id, body),
    look({ id }) {
      const { column, links, comments } = linear.issue(id);
      const seen = comments.map(({ body, byApi, reactions }) => ({
        body,
        byDrover: byApi,
        received: reactions.length > 0,
      }));
      return { column, links, comments: seen };
    },
  };
  return { open: () => boardOn(linear), ready: 'Todo', person };
}

export async function localDriver() {
  const { redis } = await startRedis();
  const open = () => new LocalBoard({ redis, prefix: 'test' });
  const board = open();
  const person = {
    create: (fields) => board.create(fields),
    move: ({ identifier }, column) => board.update(identifier, { column }),
    edit: ({ identifier }, fields) => board.update(identifier, fields),
    comment: async ({ identifier }, body) => (await board.addComment(identifier, body)).id,
    async look({ identifier }) {
      const { column, links, comments } = await board.card(identifier);
      const seen = comments.map(({ body, author, received }) => ({ body, byDrover: author === 'drover', received }));
      return { column, links, comments: seen };
    },
  };
  return { open, ready: 'Ready', person };
}
