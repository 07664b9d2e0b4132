/** The part of an entry's address that is made from its title. */
export function slug(title) {
  return title.toLowerCase().replaceAll(' ', '-');
}
