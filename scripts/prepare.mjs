// npm runs this before it packs Drover, and when it installs it from a git URL.
import { ensureBuilt } from './setup/build.mjs';
import { ensureDependencies } from './setup/dependencies.mjs';

await ensureDependencies();
await ensureBuilt();
