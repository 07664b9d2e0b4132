/** Any program that takes a prompt and edits files. Its exit ends its turn, and what it printed last is its summary. */

import { paragraphs } from '../../../core/text/markdown.ts';
import { printable } from '../../../support/terminal.ts';
import { type Adapter, ProgramEnded } from '../external/adapter.ts';
import { toolsByHttp } from '../external/guidance.ts';
import { usualVariables } from '../external/variables.ts';

const KEPT_OUTPUT = 4_000;

export const command: Adapter = {
  memory: null,
  async open(stage) {
    let steps = 0;
    let [output, unrecorded] = ['', ''];

    return {
      sessionId: null,
      async prompt(letter) {
        const prompt = paragraphs(stage.guidance, toolsByHttp(stage), letter.text);
        const file = `${stage.folder}/prompt.md`;
        await stage.sandbox.writeFile(file, Buffer.from(prompt));
        const program = await stage.start(null, { ...usualVariables(stage), DROVER_PROMPT_FILE: file });
        program.stdin.end(prompt);
        for await (const text of program.stdout.setEncoding('utf8').iterator({ destroyOnReturn: false })) {
          stage.heard(text);
          output = (output + text).slice(-KEPT_OUTPUT);
          unrecorded = (unrecorded + text).slice(-KEPT_OUTPUT);
        }
        if ((await program.exited).exitCode !== 0) throw new ProgramEnded();
        return printable(output);
      },
      /** Whatever the program did about the last reply is one step. */
      async beforeModelCall() {
        if (steps++ === 0) return;
        const result = { output: printable(unrecorded), isError: false };
        unrecorded = '';
        await stage.record({ id: `command-${steps}`, tool: 'command', input: {} }, result);
      },
    };
  },
};
