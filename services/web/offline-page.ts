import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { packageFile } from '../../support/package-files.ts';

const allowed = (source: string) => `'sha256-${createHash('sha256').update(source).digest('base64')}'`;

/** A viewer and what it shows as one HTML file, whose policy lets it load nothing and send nothing. */
export async function offlinePage(name: 'trace' | 'evaluation', content: object): Promise<string> {
  const bundled = (file: string) => readFile(packageFile(`dist/${name}-viewer/${file}`), 'utf8');
  const [code, styles] = await Promise.all([bundled('viewer.js'), bundled('viewer.css')]);
  // These would end the script element, or change where HTML's parser ends it. They occur only in literals.
  const script = code.replace(/<(?=!--|\/?script)/gi, '\\x3c');
  const data = JSON.stringify(content).replaceAll('<', '\\u003c');
  const policy = `default-src 'none'; script-src ${allowed(script)}; style-src ${allowed(styles)}; base-uri 'none'; form-action 'none'`;
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<title>Drover ${name}</title>
<style>${styles}</style>
</head>
<body>
<noscript>This ${name} needs JavaScript.</noscript>
<script type="application/json" id="${name}">${data}</script>
<script>${script}</script>
</body>
</html>
`;
}
