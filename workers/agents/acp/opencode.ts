import { MAX_OUTPUT_TOKENS } from '../../../core/run/budget.ts';
import type { Stage } from '../external/adapter.ts';
import { acpAdapter } from './acp.ts';

const MEMORY = 'state';

/** All three are built into OpenCode. */
const PROVIDERS = { responses: '@ai-sdk/openai', chat: '@ai-sdk/openai-compatible', messages: '@ai-sdk/anthropic' };

/** OpenCode fetches packages into its settings' folder at every start, unless it cannot write there. */
const PREPARE = 'mkdir -p "$HOME/.config/opencode" && chmod a-w "$HOME/.config/opencode"';

function configOf({ model }: Stage, guidanceFile: string) {
  const described = {
    modalities: { input: ['text', 'image'], output: ['text'] },
    ...(model.contextWindow && {
      limit: { context: model.contextWindow, output: Math.min(MAX_OUTPUT_TOKENS, Math.ceil(model.contextWindow / 4)) },
    }),
  };
  const options = { baseURL: model.url, apiKey: model.key, timeout: false };
  return {
    model: `drover/${model.name}`,
    enabled_providers: ['drover'],
    provider: { drover: { npm: PROVIDERS[model.api], options, models: { [model.name]: described } } },
    instructions: [guidanceFile],
    // The requests of a sub-agent (`task`) are not passed on over ACP, so it would wait for ever.
    permission: { '*': 'ask', external_directory: 'allow', doom_loop: 'allow', question: 'deny', task: 'deny' },
    experimental: { continue_loop_on_deny: true },
    agent: { title: { disable: true } },
    share: 'disabled',
    snapshot: false,
  };
}

export const opencode = acpAdapter({
  pinned: 'exec "$DROVER_PROGRAM"/node_modules/opencode-*/bin/opencode acp',
  memory: MEMORY,
  isTailored: true,
  async configure(stage) {
    const { sandbox, folder, guidance } = stage;
    const guidanceFile = `${folder}/guidance.md`;
    await sandbox.writeFile(guidanceFile, Buffer.from(guidance));
    await sandbox.exec({ argv: ['sh', '-c', PREPARE], timeoutMs: 60_000, maxOutputBytes: 1_000 });
    return {
      OPENCODE_CONFIG_CONTENT: JSON.stringify(configOf(stage, guidanceFile)),
      OPENCODE_DB: `${folder}/${MEMORY}/opencode.db`,
      // The repository's settings and plugins could approve calls.
      OPENCODE_DISABLE_PROJECT_CONFIG: '1',
      OPENCODE_DISABLE_AUTOUPDATE: '1',
      OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
      OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
      OPENCODE_DISABLE_MODELS_FETCH: '1',
    };
  },
});
