/** Installs the pinned agents where Drover looks for them, as their first use would. */

import { pinnedProgram } from '../../workers/agents/external/install.ts';
import { CONTAINERS, PINNED } from './agents.ts';

await Promise.all(PINNED.map((name) => pinnedProgram(name, process.env).folder(console.log, CONTAINERS)));
