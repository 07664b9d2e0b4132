import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { packageFile } from '../../support/package-files.ts';
import type { RunEvent } from '../api/contract.ts';

export interface Trace {
  identifier: string;
  title: string;
  /** Oldest first. The file opens at the last. */
  runs: readonly { id: string; events: readonly RunEvent[] }[];
}

const bundled = (name: string) => readFile(packageFile(`dist/trace-viewer/${name}`), 'utf8');
const allowed = (source: string) => `'sha256-${createHash('sha256').update(source).digest('base64')}'`;

/** The run viewer and a task's runs as one HTML file, whose policy lets it load nothing and send nothing. */
export async function traceFile(trace: Trace): Promise<string> {
  const [code, styles] = await Promise.all([bundled('viewer.js'), bundled('viewer.css')]);
  // These would end the script element, or change where HTML's parser ends it. They occur only in literals.
  const script = code.replace(/<(?=!--|\/?script)/gi, '\\x3c');
  const data = JSON.stringify(trace).replaceAll('<', '\\u003c');
  const policy = `default-src 'none'; script-src ${allowed(script)}; style-src ${allowed(styles)}; base-uri 'none'; form-action 'none'`;
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<title>Drover trace</title>
<style>${styles}</style>
</head>
<body>
<noscript>This trace needs JavaScript.</noscript>
<script type="application/json" id="trace">${data}</script>
<script>${script}</script>
</body>
</html>
`;
}
