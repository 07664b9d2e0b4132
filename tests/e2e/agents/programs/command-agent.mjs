import { text } from 'node:stream/consumers';
import { bash, converse, post } from './loop.mjs';

const use = async (_id, name, input) => (name === 'bash' ? (await bash(input.command)).output : post(name, input));
console.log(await converse([{ role: 'user', content: await text(process.stdin) }], use));
