/** Who gets which tools. The order is part of the prompt that providers cache. */

import type { RunSpec } from '../../../core/run/spec.ts';
import { bash } from './bash.ts';
import { ask, finish, followUp, plan } from './conversation.ts';
import { edit, read, write } from './files.ts';
import type { Tool } from './tool.ts';

/** Every kind of agent gets these. */
export const BOARD_TOOLS: readonly Tool[] = [plan, followUp, ask, finish];

/** They cannot change a file or run a command. */
export const READ_ONLY_TOOLS: readonly Tool[] = [read];

export const EDITING_TOOLS: readonly Tool[] = [write, edit];

/** The built-in agent's own tools, with `BOARD_TOOLS` among them. */
export function workingTools(_modelName: string, purpose: RunSpec['purpose']): Tool[] {
  return [bash, ...READ_ONLY_TOOLS, ...(purpose === 'plan' ? [] : EDITING_TOOLS), ...BOARD_TOOLS];
}
