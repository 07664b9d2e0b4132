/** The text if it fits in `limit` characters, and otherwise as many of its first lines as do. */
export function wholeLines(text: string, limit: number): string {
  return text.length <= limit ? text : text.slice(0, text.slice(0, limit).lastIndexOf('\n') + 1);
}
