import { type Place, withStores } from '../wiring/stores.ts';

export function pause(place: Place): Promise<number> {
  return withStores(place, async ({ tasks }) => {
    const news = (await tasks.setPaused(true)) ? 'Paused.' : 'Drover was paused already.';
    console.log(`${news} Every run parks at its next step, and none starts, until \`drover resume\`.`);
    return 0;
  });
}

export function resume(place: Place): Promise<number> {
  return withStores(place, async ({ tasks }) => {
    console.log(
      (await tasks.setPaused(false)) ? 'Resumed. Runs go on from their last step.' : 'Drover was not paused.',
    );
    return 0;
  });
}
