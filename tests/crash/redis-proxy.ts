import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { scratchDir } from '../support/scratch.ts';
import { openRehearsal } from './rehearsal.ts';
import { onFrame } from './resp.ts';

/** Runs tasks one at a time, in the order that they are given. */
function inTurn() {
  let last = Promise.resolve();
  return (task) => {
    last = last.then(task);
    return last;
  };
}

/**
 * Stands in front of Redis. `listen(intercept)` opens a socket for one client and returns its path. Each command or
 * transaction that would change something goes to `intercept(changes, send)`, which decides whether to `send` it, and
 * returns whether the client gets its reply.
 */
export function redisProxy(redis) {
  const rehearsal = openRehearsal(redis);
  // Nothing may change between a write's rehearsal and the write.
  const writeInTurn = inTurn();

  function relay(client, intercept) {
    const server = connect(redis.options.path);
    const serveInTurn = inTurn();
    const awaited = [];
    let batch = [];
    const hangUp = () => {
      client.destroy();
      server.destroy();
    };

    async function serve(commands) {
      let replies = [];
      const send = async () => {
        replies = await Promise.all(
          commands.map(({ bytes }) => new Promise((resolve) => awaited.push(resolve) && server.write(bytes))),
        );
      };
      const write = async () => {
        const changes = await rehearsal.changesBy(commands.filter(({ name }) => name !== 'multi' && name !== 'exec'));
        if (server.destroyed) return;
        if (changes.length === 0) await send();
        else if (!(await intercept(changes, send))) hangUp();
      };
      if (server.destroyed) return;
      await ((await rehearsal.mayWrite(commands.at(-1).name)) ? writeInTurn(write) : send());
      client.write(Buffer.concat(replies));
    }

    onFrame(client, (bytes, [word, ...args]) => {
      const name = word.toString().toLowerCase();
      batch.push({ bytes, name, args });
      if (batch[0].name === 'multi' && name !== 'exec') return;
      const commands = batch;
      batch = [];
      serveInTurn(() => serve(commands));
    });
    // What nobody has asked for is a message to a subscriber.
    onFrame(server, (bytes) => (awaited.length > 0 ? awaited.shift()(bytes) : client.write(bytes)));
    server.on('close', () => {
      for (const resolve of awaited.splice(0)) resolve(Buffer.alloc(0));
    });
    for (const socket of [client, server]) socket.on('error', hangUp).on('close', hangUp);
  }

  return {
    async listen(intercept) {
      const path = join(scratchDir(), 'redis.sock');
      const listener = createServer((client) => relay(client, intercept));
      await once(listener.listen(path), 'listening');
      onTestFinished(() => void listener.close());
      return path;
    },
  };
}
