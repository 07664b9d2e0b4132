import { isLoopback } from './site.ts';

/** For someone who started Drover over SSH, at an address that their own browser cannot reach. */
export function forwardingAdvice(address: string, env: NodeJS.ProcessEnv): string | null {
  const [, , server, sshPort = '22'] = env.SSH_CONNECTION?.trim().split(/\s+/) ?? [];
  const url = new URL(address);
  if (!server || !isLoopback(url.hostname)) return null;
  const port = url.port || '80';
  const options = `${sshPort === '22' ? '' : `-p ${sshPort} `}-L ${port}:${url.hostname}:${port}`;
  return `To open the link on your own machine, first run there: ssh ${options} ${env.USER ? `${env.USER}@` : ''}${server} -N`;
}
