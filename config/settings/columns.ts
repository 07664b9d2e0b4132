import { BUILT_IN_COLUMN_NAMES, BUILT_IN_COLUMNS, type Columns, ROLES, type Role, sameName } from '../../core/issue.ts';
import { suggest } from '../../support/spelling.ts';
import type { Findings } from '../findings.ts';
import type { Written } from '../schema.ts';

type WrittenColumns = Written['tracker']['columns'];

/** Moving a card to one of these tells Drover to do something, so the column can mean nothing else. */
const COMMANDING_ROLES: readonly Role[] = ['ready', 'merging', 'done', 'canceled'];

export function builtInColumns(written: WrittenColumns, findings: Findings): Columns {
  const columns: Columns = { ...BUILT_IN_COLUMNS };
  for (const [role, name] of namedRoles(written)) {
    const column = BUILT_IN_COLUMN_NAMES.find((candidate) => sameName(candidate, name));
    if (column !== undefined) columns[role] = column;
    else
      findings.error(
        columnKey(role),
        `The built-in board has no column "${name}". ${suggest(name, BUILT_IN_COLUMN_NAMES)}`,
      );
  }
  reportClashes(columns, written, findings);
  return columns;
}

export function remoteColumns(written: WrittenColumns, findings: Findings): Columns {
  if (written.ready === undefined) {
    findings.missing(columnKey('ready'), 'Name the column that starts work: "columns: { ready: Todo }".');
  }
  for (const role of ['working', 'review', 'done'] as const) {
    if (written[role] !== undefined || findings.isInDoubt(columnKey(role))) continue;
    const example = `${role}: ${BUILT_IN_COLUMNS[role]}`;
    findings.advise(columnKey(role), `No card is moved to this column until it is named, as in "${example}".`);
  }
  reportClashes(written, written, findings);
  return { ready: '', ...Object.fromEntries(namedRoles(written)) };
}

function reportClashes(columns: Partial<Columns>, written: Partial<Columns>, findings: Findings): void {
  const named = namedRoles(columns);
  for (const [index, [role, name]] of named.entries()) {
    for (const [earlier, earlierName] of named.slice(0, index)) {
      const commanding = COMMANDING_ROLES.find((each) => each === earlier || each === role);
      if (commanding === undefined || !sameName(name, earlierName)) continue;
      findings.error(
        columnKey(written[role] === undefined ? earlier : role),
        `"${name}" is the column of both ${earlier} and ${role}. Give ${commanding} a column of its own.`,
      );
    }
  }
}

function namedRoles(columns: Partial<Columns>): [Role, string][] {
  return ROLES.flatMap((role) => (columns[role] === undefined ? [] : [[role, columns[role]]]));
}

function columnKey(role: Role) {
  return ['tracker', 'columns', role];
}
