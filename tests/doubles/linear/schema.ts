import { createHash, randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { buildSchema } from 'graphql';
import { packageFile } from '../../../support/package-files.ts';
import { oncePerProcess } from '../../support/once-per-process.ts';

const SDK = packageFile('node_modules/@linear/sdk');
const BUILT_IN_SCALARS = ['ID', 'String', 'Boolean', 'Int', 'Float'];

/** Linear's schema. The SDK ships none, so it is rebuilt from the type declarations that were generated from it. */
export const schema = await oncePerProcess(import.meta.url, async () =>
  buildSchema(await cachedSdl(), { assumeValid: true, noLocation: true }),
);

async function cachedSdl() {
  const inputs = [join(SDK, 'package.json'), fileURLToPath(import.meta.url)].map((path) => readFileSync(path, 'utf8'));
  const version = createHash('sha256').update(inputs.join()).digest('hex').slice(0, 16);
  const path = packageFile(`node_modules/.cache/drover/linear-${version}.graphql`);
  if (!existsSync(path)) {
    // Other test processes may be reading or writing it too.
    const draft = `${path}.${randomUUID()}`;
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(draft, toSdl(await readDeclarations()));
    renameSync(draft, path);
  }
  return readFileSync(path, 'utf8');
}

/** Each type alias's type and each enum, by name. */
async function readDeclarations() {
  const { parse } = await import('@babel/parser');
  const file = readdirSync(join(SDK, 'dist')).find((name) => /^index-.+\.d\.mts$/.test(name));
  const { program } = parse(readFileSync(join(SDK, 'dist', file), 'utf8'), {
    sourceType: 'module',
    plugins: [['typescript', { dts: true }]],
    attachComment: false,
  });
  return new Map(
    program.body
      .filter(({ type }) => type === 'TSTypeAliasDeclaration' || type === 'TSEnumDeclaration')
      .filter(({ id }) => !/Fragment$|\$\d+$/.test(id.name))
      .map((node) => [node.id.name, node.typeAnnotation ?? node]),
  );
}

function toSdl(declarations) {
  const byFoldedName = new Map([...declarations].map(([name, node]) => [name.toLowerCase(), node]));
  const interfaces = new Set([...declarations.values()].flatMap(interfacesOf));
  const definitions = new Map();

  function define(name, isInput) {
    if (!definitions.has(name)) {
      // Claimed first, since types refer to each other in cycles.
      definitions.set(name, '');
      definitions.set(name, definitionOf(name, declarations.get(name), isInput));
    }
    return name;
  }

  function definitionOf(name, node, isInput) {
    if (node.type === 'TSEnumDeclaration') {
      return `enum ${name} { ${node.members.map((member) => member.initializer.value).join(' ')} }`;
    }
    if (node.type === 'TSUnionType' || node.type === 'TSTypeReference') {
      return `union ${name} = ${(node.types ?? [node]).map((member) => define(member.typeName.name)).join(' | ')}`;
    }
    if (isInput) return `input ${name} { ${inputsOf(node)} }`;

    const fields = membersOf(node).map(({ key, typeAnnotation }) => {
      const args = byFoldedName.get(`${name}${key.name}Args`.toLowerCase());
      return `${key.name}${args ? `(${inputsOf(args)})` : ''}: ${typeOf(typeAnnotation.typeAnnotation, false)}`;
    });
    const implemented = interfacesOf(node).map((parent) => define(parent));
    const clause = implemented.length > 0 ? `implements ${implemented.join(' & ')}` : '';
    return `${interfaces.has(name) ? 'interface' : 'type'} ${name} ${clause} { ${fields.join(' ')} }`;
  }

  function inputsOf(node) {
    const inputs = membersOf(node).map(({ key, optional, typeAnnotation }) => {
      const type = typeOf(typeAnnotation.typeAnnotation, true);
      return `${key.name}: ${optional ? nullable(type) : type}`;
    });
    return inputs.join(' ');
  }

  function typeOf(node, isInput) {
    if (node.type === 'TSIndexedAccessType') {
      const scalar = node.indexType.literal.value;
      if (!BUILT_IN_SCALARS.includes(scalar)) definitions.set(scalar, `scalar ${scalar}`);
      return `${scalar}!`;
    }
    const { name } = node.typeName;
    if (name === 'Array') return `[${typeOf(node.typeParameters.params[0], isInput)}]!`;
    if (name === 'Maybe' || name === 'InputMaybe') return nullable(typeOf(node.typeParameters.params[0], isInput));
    return `${define(name, isInput)}!`;
  }

  define('Query');
  define('Mutation');
  // Some types are reached only through an interface that they implement.
  for (const [name, node] of declarations) {
    if (interfacesOf(node).some((parent) => definitions.has(parent))) define(name);
  }
  return [...definitions.values()].join('\n');
}

function interfacesOf(node) {
  if (node.type !== 'TSIntersectionType') return [];
  return node.types.filter(({ type }) => type === 'TSTypeReference').map(({ typeName }) => typeName.name);
}

function membersOf(node) {
  return (node.types ?? [node]).flatMap((part) => part.members ?? []).filter(({ key }) => key.name !== '__typename');
}

function nullable(type) {
  return type.replace(/!$/, '');
}
