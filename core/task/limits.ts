/** How much one issue may bring in or cause. Each is far above real use. */

/** In characters: of one comment or review, and of an issue's description. */
export const LONGEST_TEXT = 200_000;
/** In characters, of all comments and reviews together. */
export const LONGEST_THREAD = 2_000_000;
export const MOST_IMAGES = 20;
export const LARGEST_IMAGE_BYTES = 5 * 2 ** 20;
export const MOST_FOLLOW_UPS = 5;
/** Of the hosts that the gateway refused, how many the issue names. */
export const SHOWN_HOSTS = 10;
