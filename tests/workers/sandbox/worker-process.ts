// A worker for a test to kill. It opens a sandbox, starts a process in the background, and says so.
import { SupervisedSandboxes } from '../../../workers/sandbox/sandboxes.ts';

const { request, hostDir, script } = JSON.parse(process.argv[2]);
const log = { warn() {}, child: () => log };
const sandboxes = new SupervisedSandboxes({ env: process.env, log, hostDir });
const sandbox = await sandboxes.open({ ...request, onProgress() {}, signal: new AbortController().signal });
const { stdout } = await sandbox.exec({ argv: ['sh', '-c', script], timeoutMs: 60_000, maxOutputBytes: 100 });
process.stdout.write(stdout.bytes);
