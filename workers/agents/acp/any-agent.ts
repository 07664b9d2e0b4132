import { usualVariables } from '../external/variables.ts';
import { acpAdapter } from './acp.ts';

const MEMORY = 'state';

/** Whichever agent `agent.command` starts. */
export const anyAcpAgent = acpAdapter({
  pinned: null,
  memory: MEMORY,
  isTailored: false,
  configure: async (stage) => ({ ...usualVariables(stage), DROVER_STATE_DIR: `${stage.folder}/${MEMORY}` }),
});
