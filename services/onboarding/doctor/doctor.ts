import { examineBoard } from './accounts.ts';
import { examineAgentNeeds } from './agent-needs.ts';
import { type Examination, type Finding, skipped } from './examination.ts';
import { examineEngine, examineStoreAndPort } from './machine.ts';
import type { DoctorParts } from './parts.ts';
import { examineRepository, type Reached } from './repository.ts';
import { boardRoundTrip, forgeRoundTrip } from './round-trips.ts';
import { examineVariables, type Unset } from './variables.ts';

/** Tries all that the workflow names, the quick things first. Unless `isLive`, it changes nothing that people see. */
export async function examine(exam: Examination, parts: DoctorParts, isLive: boolean): Promise<void> {
  const { settings, secrets } = parts;
  const unset = examineVariables(exam, settings, secrets);
  const signingKey = await examineSigningKey(exam, parts, unset);

  exam.heading('This machine');
  await examineStoreAndPort(exam, parts, unset);
  const engine = await examineEngine(exam, parts);

  exam.heading('Services');
  const board = settings.tracker.kind === 'local' ? null : await examineBoard(exam, parts, unset);
  await examineAgentNeeds(exam, parts, unset);
  if (!isLive || !settings.notifyUrl) {
    const message = settings.notifyUrl ? 'is set. Only --live posts to it.' : 'is not set, so none are sent.';
    exam.note('Notifications', skipped(`\`notify.url\` ${message}`));
  }

  const repositories = new Map<string, Reached>();
  for (const repo of settings.repos) {
    exam.heading(`Repository ${repo.url}${repo.labels.length > 0 ? ` (${repo.labels.join(', ')})` : ''}`);
    repositories.set(repo.url, await examineRepository(exam, parts, repo, { unset, engine }));
  }
  if (!isLive) return;

  if (board) await boardRoundTrip(exam, parts, board);
  for (const reached of repositories.values()) await forgeRoundTrip(exam, parts, reached, signingKey);
  await sendNotification(exam, parts, unset);
}

async function examineSigningKey(exam: Examination, parts: DoctorParts, unset: Unset): Promise<Finding[]> {
  const { signingKey } = parts.settings.delivery;
  if (!signingKey) return [];
  const finding = await exam.check('Signing key', { needs: unset(signingKey) }, async () => {
    await parts.vetSigningKey(parts.secrets.require(signingKey));
    return 'Drover can sign with it.';
  });
  return [finding];
}

async function sendNotification(exam: Examination, parts: DoctorParts, unset: Unset): Promise<void> {
  const { notifyUrl } = parts.settings;
  if (!notifyUrl) return;
  exam.heading('Live: one message will be posted to `notify.url`, and stays there');
  await exam.check('Notifications', { needs: unset(notifyUrl) }, async () => {
    await parts.notify(parts.secrets.require(notifyUrl), 'A test from `drover doctor --live`. Nothing needs you.');
    return 'The message was accepted.';
  });
}
