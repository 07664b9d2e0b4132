import { connectRedis } from '../../adapters/redis/connect.ts';
import { KeptServer } from '../../adapters/redis/private-server/kept-server.ts';
import type { Loaded } from '../../config/load.ts';
import type { Log } from '../../core/ports/log.ts';
import type { Closers } from './closers.ts';

/** Connects to the workflow's Redis, or else to the data directory's own. */
export async function openRedis(
  { workflow, secrets }: Loaded,
  place: { dataDir: string; env: NodeJS.ProcessEnv; log: Log },
  closers: Closers,
) {
  const { url, prefix } = workflow.settings.redis;
  const server = url ? { url: secrets.require(url) } : closers.add(await KeptServer.start(place));
  const connection = await connectRedis(server.url, prefix, place.log);
  if (server instanceof KeptServer) connection.redis.on('reconnecting', () => server.revive());
  closers.add({ close: () => connection.redis.quit() });
  return connection;
}
