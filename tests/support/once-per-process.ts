const KEPT = Symbol.for('drover.tests.kept');

/** For what is slow to make and is never changed. Modules are loaded afresh for each test file, and this outlasts them. */
export function oncePerProcess(name, make) {
  globalThis[KEPT] ??= new Map();
  if (!globalThis[KEPT].has(name)) globalThis[KEPT].set(name, make());
  return globalThis[KEPT].get(name);
}
