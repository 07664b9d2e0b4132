import { Outage, Refusal } from '../../core/errors.ts';
import { isDiskFull } from '../../support/disk.ts';
import type { GitResult } from './git-process.ts';
import { localPathOf, serviceAt } from './remote-address.ts';

const MAX_OUTPUT_CHARACTERS = 4000;

/** Trouble that passes by itself, even where it comes with words that sound final. */
const PASSING =
  /returned error: (5\d\d|408|429)|HTTP (5\d\d|408|429)|rate limit|\.lock': File exists|not our ref|unadvertised object/i;

/** The same for a rejected push, whose output may hold any words that a hook likes. */
const PASSING_REJECTION = /\.lock': File exists|\[remote rejected\] \((Internal Server Error|failure)\)/;

const PASSING_LFS =
  /dial tcp|connection re(fused|set)|timeout|timed out|\bEOF\b|Server error|Could not resolve|\[(5\d\d|429)\]/i;

const LOGIN_REFUSED =
  /Authentication failed|could not read (Username|Password)|Permission denied \(|(error:|HTTP) 40[17]|Git credentials for .* not found/;

/** In order: the first match explains the failure. */
const REFUSED_TRANSFERS = [
  {
    sign: /Host key verification failed/,
    problem: "SSH does not trust the server's host key",
    fix: 'Connect to the server once with `ssh`, as the user that runs Drover, and check and accept its key.',
  },
  {
    sign: /certificate (problem|verif|subject name|file)|server verification failed|SSL CA cert/i,
    problem: "the server's TLS certificate is not trusted",
    fix: "Point git's `http.sslCAInfo` setting, or GIT_SSL_CAINFO, at the authority that signed it.",
  },
  {
    sign: LOGIN_REFUSED,
    problem: 'the login is missing or was not accepted',
    fix: "Give Drover a valid token for the repository, or set up git's own credentials or SSH key on this machine.",
  },
  {
    sign: /(error:|HTTP) 403|Permission to .* denied|access denied|not allowed to|marked as read.only/i,
    problem: 'permission was denied',
    fix: "Give Drover's token or key the right to read and write the repository's contents.",
  },
  {
    sign: /repository.* not found|does not appear to be a git repository|could not be found|is this a git repository/i,
    problem: 'there is no repository there, or the login may not see it',
    fix: "Check `repos[].url`, and that Drover's token or key has access to the repository.",
  },
  {
    sign: /(error:|HTTP) 4\d\d|transport '.*' not allowed|find remote helper|is not supported|mismatched algorithms/,
    problem: 'the request is not one that git and the server both accept',
    fix: "Correct what git's output names. `repos[].url` should be an address that `git clone` accepts.",
  },
];

const REJECTED_PUSHES = [
  {
    sign: /Working directory has (un)?staged changes|Could not update working tree|Up-to-date check failed/,
    problem: 'the branch is checked out there, with uncommitted work',
    fix: 'Commit or stash the changes in that checkout, or switch it to another branch. Untracked files matter only where the merge brings one of the same name.',
  },
  {
    sign: /branch is currently checked out/,
    problem: 'the branch is in use in a checkout there',
    fix: 'Finish any rebase or bisection in that checkout, or switch it to another branch.',
  },
  {
    sign: /refusing to allow/,
    problem: 'the token may not change workflow files',
    fix: 'Give the token the `workflows` permission (for a classic token, the `workflow` scope), or leave those files alone.',
  },
  {
    sign: /verified signatures?|(must be|not|un) ?signed(?![ -]off)|signed commits|(no|missing|valid|invalid) signature/i,
    problem: 'it takes only commits with a signature that it can verify',
    fix: "Set `delivery.signing_key` to an SSH private key, and register its public half there as a signing key of the account that has `delivery.author`'s email address.",
  },
  {
    sign: /exists; cannot create|refname conflict|directory file conflict/,
    problem: "its name clashes with another branch's, as `a` does with `a/b`",
    fix: "Rename or delete the other branch, or change the pattern of Drover's branch names.",
  },
];

/** A push that reached the remote has a verdict on stdout, and its stderr may hold any words that a hook likes. */
export function isLoginRefused({ status, stdout, stderr }: GitResult): boolean {
  return status !== 0 && !/^!\t/m.test(stdout) && LOGIN_REFUSED.test(stderr);
}

/** Sorts a transfer that git could not make. `output` must be free of secrets. */
export function transferFailure(url: string, output: string): Outage | Refusal {
  if (PASSING.test(output) || isDiskFull(output)) return outage(url, output);
  const known = REFUSED_TRANSFERS.find(({ sign }) => sign.test(output));
  if (known) return refusal(`Git cannot use ${url}: ${known.problem}.`, known.fix, output);
  // Networks fail in more ways than can be listed, and mostly recover. A folder does neither.
  if (localPathOf(url) === null) return outage(url, output);
  return refusal(`Git cannot use ${url}.`, "Correct what git's output names, or change `repos[].url`.", output);
}

/** Sorts a push that reached the remote and was turned down. */
export function pushRejection(url: string, branch: string, output: string): Outage | Refusal {
  if (PASSING_REJECTION.test(output) || isDiskFull(output)) return outage(url, output);
  const message = `${serviceAt(url)} refused the push to ${branch}`;
  const known = REJECTED_PUSHES.find(({ sign }) => sign.test(output));
  if (known) return refusal(`${message}: ${known.problem}.`, known.fix, output);
  return refusal(`${message}.`, "Meet the rule that the remote's answer names, or exempt Drover from it.", output);
}

/** Sorts a failure of git-lfs, which says in its own words that the network or the server is in trouble. */
export function lfsFailure(url: string, failure: Pick<Refusal, 'message' | 'fix'>, output: string): Outage | Refusal {
  if (PASSING_LFS.test(output) || PASSING.test(output) || isDiskFull(output)) return outage(url, output);
  const known = REFUSED_TRANSFERS.find(({ sign }) => sign.test(output));
  const fix = output.includes("'lfs' is not a git command") ? 'Install git-lfs where Drover runs.' : known?.fix;
  return refusal(failure.message, fix ?? failure.fix, output);
}

function refusal(message: string, fix: string, output: string): Refusal {
  return new Refusal(message, fix, { output: excerpt(output) });
}

function outage(url: string, output: string): Outage {
  const lines = output.split(/[\r\n]+/).filter((line) => line.trim() !== '');
  const telling = lines.find((line) => /(fatal|error|ssh):/.test(line)) ?? lines[0] ?? 'git gave no reason';
  return new Outage(serviceAt(url), excerpt(telling.replace(/^(remote: )?(fatal|error): /, '')));
}

/** Git's words, cut to a length that suits a comment. */
export function excerpt(output: string): string {
  const text = output.replace(/[ \r]+$/gm, '').trim();
  return text.length > MAX_OUTPUT_CHARACTERS ? `${text.slice(0, MAX_OUTPUT_CHARACTERS)}…` : text;
}
