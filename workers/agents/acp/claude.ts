import { modelVariables } from '../external/variables.ts';
import { acpAdapter } from './acp.ts';

/** They wait for a person or a later time, change what is asked about, leave the workspace, or run at the provider. */
const UNFIT_TOOLS = [
  'CronCreate',
  'CronDelete',
  'CronList',
  'EnterPlanMode',
  'EnterWorktree',
  'ExitPlanMode',
  'ExitWorktree',
  'ScheduleWakeup',
  'WebSearch',
];

/** It picks other models for lesser jobs, and the gateway passes only the workflow's. */
const MODEL_VARIABLES = [
  'ANTHROPIC_MODEL',
  'ANTHROPIC_DEFAULT_HAIKU_MODEL',
  'ANTHROPIC_DEFAULT_SONNET_MODEL',
  'ANTHROPIC_DEFAULT_OPUS_MODEL',
  'CLAUDE_CODE_SUBAGENT_MODEL',
];

const LONGEST_WAIT_MS = String(2 ** 31 - 1);

/** Claude Code, through its ACP adapter. */
export const claude = acpAdapter({
  pinned: 'exec "$DROVER_NODE" "$DROVER_PROGRAM/node_modules/@agentclientprotocol/claude-agent-acp/dist/index.js"',
  memory: 'projects',
  mode: 'default',
  isTailored: true,
  configure: async ({ folder, model }) => ({
    ...modelVariables(model),
    ...Object.fromEntries(MODEL_VARIABLES.map((name) => [name, model.name])),
    ...(model.contextWindow && { CLAUDE_CODE_MAX_CONTEXT_TOKENS: String(model.contextWindow) }),
    CLAUDE_CONFIG_DIR: folder,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    // Each suggestion is one more call of the model.
    CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION: 'false',
    // Otherwise the model would have to search for `finish`.
    ENABLE_TOOL_SEARCH: 'false',
    // The gateway keeps a call open for as long as it waits out the provider.
    API_TIMEOUT_MS: LONGEST_WAIT_MS,
  }),
  meta: ({ guidance }) => ({
    systemPrompt: { append: guidance },
    claudeCode: {
      options: {
        // The repository's settings, hooks and MCP servers could approve calls, or run commands unasked.
        settingSources: [],
        strictMcpConfig: true,
        allowDangerouslySkipPermissions: false,
        settings: { permissions: { ask: ['*'] } },
        disallowedTools: UNFIT_TOOLS,
      },
    },
  }),
});
