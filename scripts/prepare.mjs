// npm runs this before it packs Drover, and when it installs it from a git URL.
import { ensureBuilt } from './setup/build.mjs';
import { ensureDependencies } from './setup/dependencies.mjs';

// npm passes --global on to the install that prepares a git URL, and is then left with a link to a deleted folder.
const { npm_config_global: isGlobal, _PACOTE_NO_PREPARE_: gitUrl } = process.env;
if (isGlobal === 'true' && gitUrl) {
  console.error('npm cannot both build a package from a git URL and install it globally. Do it in two steps:');
  console.error(`  npm install --global "./$(npm pack --silent '${gitUrl.split('\n').at(-1)}')"`);
  process.exit(1);
}

await ensureDependencies();
await ensureBuilt();
