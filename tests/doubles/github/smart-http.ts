import { spawn } from 'node:child_process';
import { buffer } from 'node:stream/consumers';

/** Answers one request of git's smart HTTP protocol, for a client that gives a token as its password or its name. */
export async function serveGit({ request, response, body, repositoryPath, path, query, token, otherTokens = [] }) {
  const basic = request.headers.authorization?.replace(/^Basic /i, '') ?? '';
  const given = Buffer.from(basic, 'base64').toString().split(':');
  if (![token, ...otherTokens].some((each) => given.includes(each))) {
    response.writeHead(401, { 'www-authenticate': 'Basic realm="GitHub"' }).end('Invalid username or token.');
    return;
  }

  const backend = spawn('git', ['http-backend'], {
    stdio: ['pipe', 'pipe', 'ignore'],
    env: {
      PATH: process.env.PATH,
      GIT_CONFIG_NOSYSTEM: '1',
      GIT_HTTP_EXPORT_ALL: '1',
      GIT_PROJECT_ROOT: repositoryPath,
      GIT_PROTOCOL: request.headers['git-protocol'],
      REMOTE_USER: 'owner',
      REQUEST_METHOD: request.method,
      PATH_INFO: path,
      QUERY_STRING: query,
      CONTENT_TYPE: request.headers['content-type'],
      CONTENT_LENGTH: String(body.length),
      HTTP_CONTENT_ENCODING: request.headers['content-encoding'],
    },
  });
  // The backend may answer without reading all that was sent.
  backend.stdin.on('error', () => {}).end(body);

  const output = await buffer(backend.stdout);
  const split = output.indexOf('\r\n\r\n');
  const lines = output.toString('utf8', 0, split).split('\r\n');
  const { Status = '200', ...headers } = Object.fromEntries(lines.map((line) => line.split(': ')));
  response.writeHead(Number.parseInt(Status, 10), headers).end(output.subarray(split + 4));
}
