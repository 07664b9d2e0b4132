// `npm run build`.
import { build } from './setup/build.mjs';

await build();
