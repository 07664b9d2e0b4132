import { getSystemErrorMap } from 'node:util';

const WORDING: Record<string, string> = {
  EAGAIN: 'the sandbox has too many processes',
  EEXIST: 'part of its path is not a folder',
  ENOTDIR: 'part of its path is not a folder',
  ERR_INVALID_ARG_VALUE: 'a name or value is empty or holds a NUL character',
};

export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error ? String(error.code) : undefined;
}

/** Why a system call failed. Node's own message is not used, as it can quote the value of a secret. */
export function explain(error: unknown): string {
  const code = errorCode(error) ?? 'an unknown error';
  return WORDING[code] ?? new Map(getSystemErrorMap().values()).get(code) ?? code;
}
