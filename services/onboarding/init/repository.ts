import { existsSync } from 'node:fs';
import { dirname, relative, resolve } from 'node:path';
import { parseRemote, type Remote } from '../../../config/settings/git-url.ts';
import { Misconfiguration } from '../../../core/errors.ts';
import type { Checkouts } from '../../../core/ports/checkouts.ts';
import { table } from '../../../core/text/table.ts';
import type { Given, RepoAnswers } from './answers.ts';
import type { Dialogue } from './dialogue.ts';
import { detectToolchains } from './toolchains/detect.ts';
import type { Toolchain } from './toolchains/toolchain.ts';

const GITHUB = /^(www\.|ssh\.)?github\.com$/;

/** Settles where the code is, and how it is installed and checked. */
export async function settleRepository(given: Given, checkouts: Checkouts, dialogue: Dialogue): Promise<RepoAnswers> {
  const { url, base, checkout } = await locate(given, checkouts, dialogue);
  const toolchain = await chooseToolchain(checkout ? detectToolchains(checkout) : [], dialogue);
  const commands = (flags: string[] | undefined) => flags?.filter((command) => command.trim() !== '');
  const found: RepoAnswers = {
    url,
    base: given.base ?? base ?? null,
    image: given.image ?? toolchain?.image ?? null,
    setup: commands(given.setup) ?? toolchain?.setup ?? [],
    // What another setup reads is not known.
    setupInputs: given.setup ? null : (toolchain?.setupInputs ?? null),
    checks: commands(given.check) ?? toolchain?.checks ?? [],
  };
  dialogue.show(toolchain?.name ?? 'Repository', summary(found));
  if (!given.setup || !given.check) {
    const unknown = 'No Node, Python, Go or Rust project was recognised among the files that git tracks.';
    for (const warning of toolchain?.warnings ?? [unknown]) dialogue.warn(warning);
  }
  const isRight = await dialogue.confirm('Use these?', found.checks.length > 0 || !dialogue.isAttended);
  const answers = isRight ? found : await amend(found, dialogue);
  if (answers.checks.length === 0) dialogue.warn('There are no checks, so no work is verified until you add one.');
  return answers;
}

async function locate({ workflow, repo }: Given, checkouts: Checkouts, dialogue: Dialogue) {
  const folder = dirname(resolve(workflow));
  const named = repo === undefined ? null : parseRemote(repo, process.cwd());
  if (named && 'problem' in named) throw new Misconfiguration('--repo cannot be used.', named.problem);
  const isFolder = named?.url.startsWith('/');
  if (named && isFolder && !existsSync(named.url)) {
    throw new Misconfiguration(
      `There is no folder ${named.url}.`,
      'Give --repo a git URL, or the path of a repository.',
    );
  }
  const checkout =
    named && isFolder
      ? await checkouts.at(named.url)
      : ((await checkouts.at(folder)) ?? (await checkouts.at(process.cwd())));

  const origin = checkout?.remoteUrl ? parseRemote(checkout.remoteUrl, checkout.root) : null;
  if (!named && origin && 'problem' in origin) {
    throw new Misconfiguration(`The remote's URL cannot be used. ${origin.problem}`, 'Give another with --repo.');
  }
  const remote = named ?? (origin && 'url' in origin ? origin : null);
  if (remote?.withLogin) dialogue.warn("The login in the repository's URL is left out of the file.");
  if (remote?.host && !GITHUB.test(remote.host)) {
    dialogue.tell(`Branches are pushed to ${remote.host}, and reviewed on Drover's own page.
If that is GitHub Enterprise, add "forge: github" below the url.`);
  }
  if (!remote && !checkout) dialogue.warn('This folder is not a git repository yet. Run git init, and commit.');

  if (!remote || isFolder) {
    return { url: pathFrom(folder, remote?.url ?? checkout?.root ?? folder), base: checkout?.localBase, checkout };
  }
  // The checkout's branches say nothing of a repository that was named.
  return { url: addressOf(remote), base: named ? null : checkout?.remoteBase, checkout };
}

/** Over HTTPS, the token that GitHub needs anyway serves git too, and no SSH agent has to be unlocked. */
function addressOf({ url, host, repo }: Remote): string {
  return repo !== null && GITHUB.test(host ?? '') ? `https://github.com/${repo}` : url;
}

function pathFrom(folder: string, target: string): string {
  const path = relative(folder, target) || '.';
  return /^[./]+$/.test(path) ? path : target;
}

async function chooseToolchain(found: Toolchain[], dialogue: Dialogue): Promise<Toolchain | undefined> {
  const [likeliest] = found;
  if (likeliest === undefined || found.length === 1) return likeliest;
  const choices = found.map((value) => ({ value, label: value.name }));
  const chosen = await dialogue.choose('Which toolchain do the checks need?', choices, likeliest);
  const others = found.filter((each) => each !== chosen).map(({ name }) => name);
  dialogue.warn(`Left out: ${others.join('; ')}. To have several, set sandbox.image to a Dockerfile.`);
  return chosen;
}

function summary({ url, base, image, setup, checks }: RepoAnswers): string {
  const rows = (label: string, lines: string[]) =>
    (lines.length > 0 ? lines : ['none']).map((line, index) => [index === 0 ? label : '', line]);
  return table([
    ['Repository', url === '.' ? 'this folder' : url],
    ['Base', base ?? 'its default branch'],
    ['Image', image ?? "Drover's own"],
    ...rows('Setup', setup),
    ...rows('Checks', checks),
  ]);
}

async function amend(found: RepoAnswers, dialogue: Dialogue): Promise<RepoAnswers> {
  const base = await dialogue.ask('Base branch (empty for the default branch)', found.base ?? '');
  const image = await dialogue.ask("Image, or a Dockerfile's path (empty for Drover's own)", found.image ?? '');
  const offered = found.setup.join(' && ');
  const setup = await dialogue.ask('Setup command, which runs without root (empty for none)', offered);
  const checks: string[] = [];
  for (let index = 0; ; index++) {
    const hint = index < found.checks.length ? 'empty to drop it' : 'empty to finish';
    const check = await dialogue.ask(`Check ${checks.length + 1} (${hint})`, found.checks[index] ?? '');
    if (check !== '') checks.push(check);
    else if (index >= found.checks.length) break;
  }
  const changedSetup = setup !== offered && { setup: setup === '' ? [] : [setup], setupInputs: null };
  return { ...found, base: base || null, image: image || null, ...changedSetup, checks };
}
