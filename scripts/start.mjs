// `npm start`. Written for old versions of Node too, which must get as far as the message about their version.
import { requireSupportedNode } from './setup/node-version.mjs';

requireSupportedNode();
import('./setup/commands.mjs').then((commands) => commands.start(process.argv.slice(2)));
