import { Refusal } from '../../../../core/errors.ts';
import type { Sandbox } from '../../../../core/ports/sandbox.ts';
import type { McpServer, Secrets } from '../../../../core/settings.ts';

/** Connects as a run does, and calls no tool. Only a server with a `command` needs the sandbox. */
export async function countTools(
  settings: McpServer,
  { secrets, signal, sandbox }: { secrets: Secrets; signal: AbortSignal; sandbox?: Sandbox },
): Promise<number> {
  const { Server, ServerError } = await import('./server.ts');
  const server = await Server.of(
    {
      get sandbox() {
        if (!sandbox) throw new Error('An MCP server with a command needs a sandbox.');
        return sandbox;
      },
      signal,
      secret: async (secret) => secrets.require(secret),
      reachOut: async () => {},
      msLeft: () => Infinity,
    },
    settings,
  );
  try {
    return (await server.list()).length;
  } catch (error) {
    if (!(error instanceof ServerError)) throw error;
    const fix =
      'url' in settings
        ? 'Check its `url` and `headers` under `mcp`.'
        : 'Check its `command` under `mcp`. It runs in the sandbox, so the image or `setup` must install it.';
    throw new Refusal('It does not list its tools, so agents would work without them.', fix, { output: error.message });
  } finally {
    await server.close();
  }
}
