// Bundles the page that Drover serves, and the script and styles that an exported trace carries inside it.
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

await Promise.all([
  bundle({ outDir: path('dist/web'), modulePreload: false }),
  bundle({
    outDir: path('dist/trace-viewer'),
    lib: { entry: 'trace.tsx', formats: ['iife'], name: 'trace', fileName: () => 'viewer.js', cssFileName: 'viewer' },
  }),
]);
