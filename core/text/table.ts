/** Plain text in columns, for a terminal. */
export function table(rows: readonly (readonly string[])[]): string {
  const widths = rows[0]?.map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0))) ?? [];
  const line = (row: readonly string[]) =>
    `  ${row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('  ')}`;
  return rows.map((row) => line(row).trimEnd()).join('\n');
}

export function shortLine(text: string, length: number): string {
  const characters = [...text.replace(/\s+/g, ' ').trim()];
  return characters.length > length ? `${characters.slice(0, length - 1).join('')}…` : characters.join('');
}

/** Breaks prose between words. A word that is longer than `width` stays whole. */
export function wrapped(text: string, width: number): string[] {
  const fitting = new RegExp(`\\S.{0,${width - 1}}(?=\\s|$)|\\S+`, 'g');
  return text.split('\n').flatMap((line) => line.match(fitting) ?? []);
}
