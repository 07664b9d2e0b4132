/** A private key's text, which may have been given as it is, with `\n` written out, or in base64. */
export function keyText(written: string): string {
  const text = written.includes('-----BEGIN') ? written : Buffer.from(written, 'base64').toString();
  return text.replace(/(\\r)?\\n/g, '\n').trim();
}
