/** A repository's layout in a few thousand characters, however many files it has. */

import { posix } from 'node:path';
import { count, plural } from '../../../../core/text/format.ts';
import { printable } from '../../../../support/terminal.ts';

const BUDGET = 8_000;
const LINE_LENGTH = 2_500;
const NAMED = { folders: 50, filesAtTop: 40, files: 6 };
const OF_LITTLE_INTEREST = /(^|\/)(\.[^/]+|vendor|node_modules|third_party|dist|fixtures|testdata|__snapshots__)\//;

interface Folder {
  /** Empty, or with a final slash. */
  path: string;
  files: string[];
  folders: Map<string, Folder>;
  /** How many files it has at any depth. */
  size: number;
}

function treeOf(paths: readonly string[]): Folder {
  const empty = (path: string): Folder => ({ path, files: [], folders: new Map(), size: 0 });
  const top = empty('');
  for (const path of paths) {
    const names = path.split('/');
    let folder = top;
    for (const name of names.slice(0, -1)) {
      const child = folder.folders.get(name) ?? empty(`${folder.path}${name}/`);
      folder.folders.set(name, child);
      folder = child;
      folder.size += 1;
    }
    folder.files.push(names.at(-1) ?? '');
  }
  return top;
}

/** Largest first. A folder that holds only another, as in `src/main/java/com`, is passed through. */
function childrenOf({ folders }: Folder): Folder[] {
  const passThrough = (folder: Folder): Folder => {
    const [only] = folder.folders.values();
    return only && only.size === folder.size ? passThrough(only) : folder;
  };
  return [...folders.values()].map(passThrough).sort((a, b) => b.size - a.size);
}

function commonestExtension(files: readonly string[]): string {
  const counts = new Map<string, number>();
  for (const extension of files.map((file) => posix.extname(file)))
    counts.set(extension, (counts.get(extension) ?? 0) + 1);
  return [...counts].sort(([, a], [, b]) => b - a)[0]?.[0] ?? '';
}

function lineFor(folder: Folder, mostFiles: number): string {
  const children = childrenOf(folder);
  const files = folder.files.toSorted((a, b) => Number(a.startsWith('.')) - Number(b.startsWith('.')));
  const [otherFolders, otherFiles] = [children.slice(NAMED.folders), files.slice(mostFiles)];
  const extension = commonestExtension(otherFiles);
  const entries = [
    ...children.slice(0, NAMED.folders).map(({ path, size }) => `${path.slice(folder.path.length)} (${count(size)})`),
    otherFolders.length > 0 && plural(otherFolders.length, 'more folder'),
    ...files.slice(0, mostFiles),
    otherFiles.length > 0 && `${plural(otherFiles.length, 'more file')}${extension && ` like *${extension}`}`,
  ];
  return printable(`${folder.path || './'}: ${entries.filter(Boolean).join(', ')}`).replaceAll('\n', ' ');
}

/** Level by level, so that every part of the repository is seen before any is seen in depth. */
function foldersByInterest(top: Folder): Folder[] {
  const folders: Folder[] = [];
  for (let level = [top]; level.length > 0; level = level.flatMap(childrenOf).sort((a, b) => b.size - a.size)) {
    for (const folder of level) folders.push(folder);
  }
  const isDull = ({ path }: Folder) => Number(OF_LITTLE_INTEREST.test(path));
  return folders.sort((a, b) => isDull(a) - isDull(b));
}

export function repositoryMap(paths: readonly string[]): string {
  if (paths.length === 0) return '';
  const folders = foldersByInterest(treeOf(paths));
  const whole =
    paths.length < BUDGET / 2 &&
    folders
      .map((folder) => lineFor(folder, paths.length))
      .sort()
      .join('\n');
  if (whole && whole.length <= BUDGET) return whole;

  const lines: string[] = [];
  let room = BUDGET;
  for (const folder of folders) {
    const line = lineFor(folder, folder.path ? NAMED.files : NAMED.filesAtTop);
    const kept =
      line.length > LINE_LENGTH ? `${line.slice(0, Math.max(0, line.lastIndexOf(', ', LINE_LENGTH)))}, …` : line;
    room -= kept.length + 1;
    if (room < 0) break;
    lines.push(kept);
  }
  return lines.sort().join('\n');
}
