// Bundles the page that Drover serves, and the script and styles that a trace or an evaluation carries in its file.
import { fileURLToPath } from 'node:url';
import { build } from 'vite';

const path = (relative) => fileURLToPath(new URL(`../${relative}`, import.meta.url));

const bundle = (options) =>
  build({
    root: path('services/web/page'),
    configFile: false,
    envDir: false,
    logLevel: 'warn',
    // The content security policy allows no `data:` address, so nothing is inlined.
    build: { emptyOutDir: true, assetsInlineLimit: 0, reportCompressedSize: false, ...options },
  });

const viewer = (name) =>
  bundle({
    outDir: path(`dist/${name}-viewer`),
    lib: { entry: `${name}.tsx`, formats: ['iife'], name, fileName: () => 'viewer.js', cssFileName: 'viewer' },
  });

await Promise.all([bundle({ outDir: path('dist/web'), modulePreload: false }), viewer('trace'), viewer('evaluation')]);
