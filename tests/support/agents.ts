import { existsSync } from 'node:fs';
import { BINARIES, folderOf } from '../../workers/agents/external/install.ts';

export const PINNED = Object.keys(BINARIES);
export const CONTAINERS = { os: 'linux', cpu: process.arch };

/** Tests fetch nothing, so those of the real agents need `npx tsx tests/support/install-agents.ts` first. */
export const hasAgents = PINNED.every((name) => existsSync(folderOf(name, CONTAINERS, process.env)));
