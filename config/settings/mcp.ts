import type { McpServer } from '../../core/settings.ts';
import type { KeyPath } from '../key-path.ts';
import type { Written } from '../schema.ts';
import type { Context } from './context.ts';

export function mcpSettings(servers: Written['mcp'], context: Context): Record<string, McpServer> {
  const entries = Object.entries(servers).map(([name, server]) => {
    // It becomes part of its tools' names, and providers allow little there.
    if (!/^[A-Za-z][\w-]{0,23}$/.test(name)) {
      context.findings.error(['mcp', name], "A server's name is up to 24 letters, digits, - and _.");
    }
    return [name, serverSettings(server, ['mcp', name], context)];
  });
  return Object.fromEntries(entries);
}

function serverSettings(server: Written['mcp'][string], path: KeyPath, { findings, keeper }: Context): McpServer {
  const { command, url, headers } = server;
  if (url === undefined) {
    if (findings.isInDoubt([...path, 'url'])) return { command: '' };
    if (command === undefined) findings.missing([...path, 'command'], "Give the server's command, or its url.");
    else if (Object.keys(headers).length > 0)
      findings.error([...path, 'headers'], 'Only a server with a url has headers.');
    return { command: command ?? '' };
  }
  if (command !== undefined) findings.error([...path, 'command'], 'Give either command or url. Remove one of the two.');
  const open = mayHoldKey(url) ? new URL(url).origin : url;
  const secretUrl = open === url ? null : keeper.keep([...path, 'url'], url, open);
  const kept = Object.entries(headers).map(([name, value]) => {
    const [, prefix = '', secret = value] = /^((?:Bearer|Basic|Token) +)(.+)$/i.exec(value) ?? [];
    return [name, { prefix, secret: keeper.keep([...path, 'headers', name], secret, open) }];
  });
  return { url: open, ...(secretUrl && { secretUrl }), headers: Object.fromEntries(kept) };
}

/** A usual address is left open, since a repository may mention it and the agent must be able to read that. */
function mayHoldKey(url: string): boolean {
  return !/^https?:\/\/[^/?#@]+(\/(api|mcp|sse|v\d+))*\/?$/i.test(url);
}
