/** Who gets which tools. The order is part of the prompt that providers cache. */

import { rulesFor, STRICTNESS } from '../../../core/run/permissions.ts';
import type { RunSpec } from '../../../core/run/spec.ts';
import type { Permissions } from '../../../core/settings.ts';
import { applyPatch } from './apply-patch.ts';
import { backgroundProcess } from './background.ts';
import { bash } from './bash.ts';
import { ask, finish, followUp, plan } from './conversation.ts';
import { edit, read, write } from './files.ts';
import { search } from './search.ts';
import type { Tool } from './tool.ts';

/** OpenAI's models from GPT-5 on, but not its open-weight ones. */
const TRAINED_ON_PATCHES = /\bgpt-([5-9]|[1-2]\d)|\bcodex\b/i;

/** Every kind of agent gets these. */
export const BOARD_TOOLS: readonly Tool[] = [plan, followUp, ask, finish];

/** They cannot change a file or run a command. */
export const READ_ONLY_TOOLS: readonly Tool[] = [read, search];

export const EDITING_TOOLS: readonly Tool[] = [write, edit, applyPatch];

/**
 * A model is told of one way to edit: the one that the rules hinder less, or else the one that it knows. The other works
 * too, since a conversation can pass from model to model.
 */
function editingTools(modelName: string, permissions: Permissions): Tool[] {
  const strictness = ({ name }: Tool) =>
    STRICTNESS[rulesFor({ callId: '', tool: name, input: {} }, permissions)[0]?.verdict ?? 'allow'];
  const againstPatches = strictness(applyPatch) - Math.min(strictness(edit), strictness(write));
  const usesPatches = againstPatches === 0 ? TRAINED_ON_PATCHES.test(modelName) : againstPatches < 0;
  return EDITING_TOOLS.map((tool) => ({ ...tool, unlisted: (tool === applyPatch) !== usesPatches }));
}

/** The built-in agent's own tools, with `BOARD_TOOLS` among them. */
export function workingTools(modelName: string, { purpose, permissions }: RunSpec): Tool[] {
  const editing = purpose === 'plan' ? [] : editingTools(modelName, permissions);
  return [bash, backgroundProcess, ...READ_ONLY_TOOLS, ...editing, ...BOARD_TOOLS];
}
