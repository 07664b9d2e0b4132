import { createHash, randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { packageFile } from '../../../support/package-files.ts';

const PRIMITIVES = {
  TSStringKeyword: 'string',
  TSNumberKeyword: 'number',
  TSBigIntKeyword: 'number',
  TSBooleanKeyword: 'boolean',
  TSNullKeyword: 'null',
  TSUndefinedKeyword: 'never',
  TSNeverKeyword: 'never',
  TSUnknownKeyword: 'unknown',
};

/**
 * The `paths`, `operations` and `components` of GitHub's OpenAPI, read from the TypeScript that Octokit generates.
 * A type is a primitive's name or one of `{ literal }`, `{ items }`, `{ anyOf }`, `{ allOf }`, `{ ref }` and
 * `{ fields, required, others }`. Parsing takes seconds, so the result is kept until either file changes.
 */
export async function loadDeclarations() {
  const source = readFileSync(packageFile('node_modules/@octokit/openapi-types/types.d.ts'));
  const hash = createHash('sha1')
    .update(source)
    .update(readFileSync(fileURLToPath(import.meta.url)));
  const cache = packageFile(`node_modules/.cache/drover/github-openapi-${hash.digest('hex')}.json`);
  if (!existsSync(cache)) {
    const draft = `${cache}.${randomUUID()}`;
    mkdirSync(dirname(cache), { recursive: true });
    writeFileSync(draft, JSON.stringify(await parseDeclarations(source.toString())));
    renameSync(draft, cache);
  }
  return JSON.parse(readFileSync(cache, 'utf8'));
}

async function parseDeclarations(source) {
  const { parse } = await import('@babel/parser');
  const { program } = parse(source, {
    sourceType: 'module',
    attachComment: false,
    plugins: [['typescript', { dts: true }]],
  });
  const interfaces = program.body
    .map((statement) => statement.declaration)
    .filter((declaration) => declaration?.type === 'TSInterfaceDeclaration');
  return { fields: Object.fromEntries(interfaces.map(({ id, body }) => [id.name, objectType(body.body)])) };
}

function objectType(members) {
  const type = { fields: {}, required: [] };
  for (const member of members) {
    const value = typeOf(member.typeAnnotation.typeAnnotation);
    const name = member.key && String(member.key.name ?? member.key.value);
    if (member.type === 'TSIndexSignature') type.others = value;
    else type.fields[name] = value;
    if (member.key && !member.optional) type.required.push(name);
  }
  return type;
}

function typeOf(node) {
  if (node.type in PRIMITIVES) return PRIMITIVES[node.type];
  switch (node.type) {
    case 'TSTypeLiteral':
      return objectType(node.members);
    case 'TSLiteralType':
      return { literal: node.literal.operator === '-' ? -node.literal.argument.value : node.literal.value };
    case 'TSArrayType':
      return { items: typeOf(node.elementType) };
    case 'TSTupleType':
      return { items: { anyOf: node.elementTypes.map(typeOf) } };
    case 'TSUnionType':
      return { anyOf: node.types.map(typeOf) };
    case 'TSIntersectionType':
      return { allOf: node.types.map(typeOf) };
    case 'TSParenthesizedType':
    case 'TSTypeOperator':
      return typeOf(node.typeAnnotation);
    case 'TSIndexedAccessType':
      return { ref: [...typeOf(node.objectType).ref, node.indexType.literal.value] };
    case 'TSTypeReference':
      return namedType(node.typeName.name, node.typeParameters?.params ?? []);
    default:
      throw new Error(`GitHub's declarations use ${node.type}, which is not understood here.`);
  }
}

function namedType(name, [first, second]) {
  if (name === 'Record') return { fields: {}, required: [], others: typeOf(second) };
  if (name === 'OneOf') return { anyOf: first.elementTypes.map(typeOf) };
  return { ref: [name] };
}
