export interface Diagnostic {
  severity: 'error' | 'warning';
  file: string;
  line: number | null;
  /** The key's path, such as `repos[0].url`. */
  key: string | null;
  /** Never holds a secret's value. */
  message: string;
}

/** One line in the form that editors link to: `WORKFLOW.md:12: error: budget.issue_usd: ...`. */
export function formatDiagnostic({ severity, file, line, key, message }: Diagnostic): string {
  const place = line === null ? file : `${file}:${line}`;
  return `${place}: ${severity}: ${key === null ? '' : `${key}: `}${message}`;
}

export function isError(diagnostic: Diagnostic): boolean {
  return diagnostic.severity === 'error';
}

/** Something wrong at a line of a text. */
export interface Flaw {
  line: number;
  message: string;
}
