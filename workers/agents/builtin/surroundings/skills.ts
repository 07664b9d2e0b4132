import { posix } from 'node:path';
import { parseDocument } from 'yaml';
import type { Document } from './instructions.ts';

const NAME_LENGTH = 64;
const DESCRIPTION_LENGTH = 1_024;
const INDEX_LENGTH = 12_000;

export interface Skill {
  name: string;
  description: string;
  path: string;
}

function skillOf({ path, text }: Document): Skill | [] {
  const header = /^\ufeff?---\r?\n(.*?)\r?\n---/s.exec(text)?.[1] ?? '';
  const yaml = parseDocument(header);
  const field = (key: string) => {
    // Many descriptions have a colon in them, which other agents forgive and YAML does not.
    const value = yaml.errors.length > 0 ? new RegExp(`^${key}:(.*)`, 'm').exec(header)?.[1] : yaml.get(key);
    return String(value ?? '')
      .replace(/\s+/g, ' ')
      .trim();
  };
  if (!field('description') || field('disable-model-invocation') === 'true') return [];
  const name = field('name') || posix.basename(posix.dirname(path));
  return { name: name.slice(0, NAME_LENGTH), description: field('description').slice(0, DESCRIPTION_LENGTH), path };
}

/** A skill that is in both folders is listed once. Where there are many, each gets a shorter description. */
export function skillsIn(documents: readonly Document[]): Skill[] {
  const skills = documents
    .flatMap(skillOf)
    .filter(({ name }, index, all) => all.findIndex((each) => each.name === name) === index);
  const share = Math.floor(INDEX_LENGTH / skills.length);
  return skills.map((skill) => ({
    ...skill,
    description: skill.description.slice(0, share).replace(/[\ud800-\udbff]$/, ''),
  }));
}
