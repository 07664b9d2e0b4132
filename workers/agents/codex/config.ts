import type { Stage } from '../external/adapter.ts';

export const KEY_VARIABLE = 'DROVER_MODEL_KEY';

/** `config.toml`. A string in JSON's notation is one in TOML's too. */
export function codexConfig({ model, sandbox }: Stage): string {
  const settings = {
    model: model.name,
    model_context_window: model.contextWindow,
    model_provider: 'drover',
    'model_providers.drover.name': 'Drover',
    'model_providers.drover.base_url': model.url,
    'model_providers.drover.env_key': KEY_VARIABLE,
    // The gateway keeps a call open for as long as it waits out the provider.
    'model_providers.drover.stream_idle_timeout_ms': 2 ** 31 - 1,
    // Otherwise the repository's own rules and hooks could approve commands.
    [`projects.${JSON.stringify(sandbox.workspace)}.trust_level`]: 'untrusted',
    // A login shell would replace the image's PATH.
    allow_login_shell: false,
    // It does not ask about what it types into a terminal that is already open.
    'features.unified_exec_tty': false,
    // A comment would break off the model call in flight, which is paid for all the same.
    'features.instant_interrupt': false,
    web_search: 'disabled',
    'analytics.enabled': false,
    'features.apps': false,
    'features.goals': false,
    'features.plugins': false,
  };
  return Object.entries(settings)
    .flatMap(([key, value]) => (value === null ? [] : `${key} = ${JSON.stringify(value)}\n`))
    .join('');
}
