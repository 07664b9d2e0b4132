// The scripted model as a service. It runs in Drover's image, and listens on loopback, so port 8080 relays to it.
import { connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';
import { serveScriptedModel } from '../../services/onboarding/scripted-model/server.ts';

const STEPS = [
  { name: 'bash', arguments: { command: 'echo "Hello from $(id -u) in $PWD" > greeting.txt' } },
  { name: 'finish', arguments: { summary: 'Added a greeting.' } },
];

const { url } = await serveScriptedModel(({ apiKey, messages }) =>
  apiKey === 'the-model-key'
    ? { calls: [STEPS[messages.filter(({ role }) => role === 'assistant').length]] }
    : { status: 401, message: 'Wrong key.' },
);
createServer((client) => pipeline(client, connect(new URL(url).port, '127.0.0.1'), client, () => {})).listen(8080);
