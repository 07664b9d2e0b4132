import type { Settings } from '../../core/settings.ts';
import type { Written } from '../schema.ts';
import { agentsSettings } from './agents.ts';
import type { Context } from './context.ts';
import { mcpSettings } from './mcp.ts';
import { modelsSettings } from './models.ts';
import { permissionsSettings } from './permissions.ts';
import { reposSettings } from './repos.ts';
import { sandboxSettings } from './sandbox.ts';
import { trackerSettings } from './tracker.ts';

/** Applies the rules that span several keys, and exchanges each secret for a reference. */
export function settingsFrom(written: Written, context: Context): Settings {
  const { agent, budget, hooks, delivery, redis, server } = written;
  const { env, keeper } = context;
  const models = modelsSettings(written, context);
  const agents = agentsSettings(written, models, context);
  const tracker = trackerSettings(written.tracker, context);
  const repos = reposSettings(written.repos, tracker, context);
  if (server.webhook_port === server.port && server.port !== 0) {
    context.findings.error(['server', 'webhook_port'], 'This is server.port too. Give webhooks another port.');
  }
  return {
    tracker,
    pollIntervalMs: written.polling.interval_ms,
    repos,
    maxConcurrentAgents: agent.max_concurrent_agents,
    planApproval: agent.plan_approval,
    ...agents,
    mcp: mcpSettings(written.mcp, context),
    models: models.models,
    budget: {
      issueUsd: budget.issue_usd,
      dayUsd: budget.day_usd,
      issueTokens: budget.issue_tokens,
      dayTokens: budget.day_tokens,
      runSteps: budget.run_steps,
      runMinutes: budget.run_minutes,
      rounds: budget.rounds,
    },
    retentionMs: Math.ceil(written.retention.days * 24 * 3_600_000),
    proposalsPerWeek: written.proposals.per_week,
    sandbox: sandboxSettings(written, context),
    permissions: permissionsSettings(written, repos, context),
    hooks: {
      afterCreate: hooks.after_create ?? null,
      beforeRun: hooks.before_run ?? null,
      afterRun: hooks.after_run ?? null,
      beforeRemove: hooks.before_remove ?? null,
      timeoutMs: hooks.timeout_ms,
    },
    delivery: {
      author: delivery.author,
      signOff: delivery.sign_off,
      signingKey: keeper.keepIfWritten(['delivery', 'signing_key'], delivery.signing_key),
      repairs: delivery.repairs,
    },
    notifyUrl: keeper.keepIfWritten(['notify', 'url'], written.notify.url),
    redis: {
      url: keeper.keepIfWritten(['redis', 'url'], redis.url ?? (env.has('REDIS_URL') ? '$REDIS_URL' : undefined)),
      prefix: redis.prefix,
    },
    server: {
      host: server.host,
      port: server.port,
      url: server.url ?? null,
      token: keeper.keepIfWritten(['server', 'token'], server.token),
      ...(server.webhook_port !== undefined && { webhookPort: server.webhook_port }),
    },
  };
}
