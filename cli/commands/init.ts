import { cancel, intro, outro } from '@clack/prompts';
import type { Given } from '../../services/onboarding/init/answers.ts';
import { initialise } from '../../services/onboarding/init/init.ts';
import { attended, Canceled, unattended } from '../print/dialogues.ts';
import { indented } from '../print/style.ts';
import { wireInit } from '../wiring/init.ts';

export async function init({ yes, ...given }: Given & { yes?: boolean }): Promise<number> {
  const dialogue = !yes && process.stdin.isTTY && process.stdout.isTTY ? attended : unattended;
  if (dialogue.isAttended) intro('drover init');
  try {
    const steps = await initialise(given, await wireInit(process.env, dialogue, given.endpoint));
    const numbered = steps.map((step, index) => `  ${index + 1}. ${indented(step, 5).trimStart()}`);
    if (!dialogue.isAttended) console.log();
    dialogue.show('Next', numbered.join('\n'));
    if (dialogue.isAttended) outro(`Drover picks up later changes to ${given.workflow} as you save them.`);
    return 0;
  } catch (error) {
    if (!(error instanceof Canceled)) throw error;
    cancel('Nothing was written.');
    return 1;
  }
}
