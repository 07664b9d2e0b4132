// Old versions of Node must be able to parse this file: no imports, no `?.`, no top-level `await`.

export function requireSupportedNode() {
  const [major, minor] = process.versions.node.split('.').map(Number);
  if (major > 22 || (major === 22 && minor >= 12) || (major === 20 && minor >= 19)) return;
  console.error(`Drover needs Node 20.19 or a later 20, or 22.12 or later. This is Node ${process.versions.node}.`);
  console.error('Install a current version from https://nodejs.org, then run this again.');
  process.exit(2);
}
