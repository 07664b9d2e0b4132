import { z } from 'zod';
import { frontMatterJsonSchema } from '../../config/json-schema.ts';
import { type Route, route } from './route.ts';

const PARAMETER = /:(\w+)(?:\{(.*)\})?/;

const error = z.object({ error: z.object({ code: z.string(), message: z.string() }) });

/** Seen as input, an object may have further fields, so a client made from this survives additions to a reply. */
function jsonSchemaOf(schema: z.ZodType) {
  const { $schema, ...rest } = z.toJSONSchema(schema, { io: 'input' });
  return rest;
}

const asJson = (schema: z.ZodType) => ({ 'application/json': { schema: jsonSchemaOf(schema) } });

function parametersOf({ path, query }: Route) {
  const [, name, pattern] = PARAMETER.exec(path) ?? [];
  const schema = { type: 'string', ...(pattern && { pattern: `^${pattern}$` }) };
  const fields = Object.entries(query ? (jsonSchemaOf(query).properties ?? {}) : {});
  return [
    ...(name ? [{ name, in: 'path', required: true, schema }] : []),
    ...fields.map(([name, schema]) => ({ name, in: 'query', schema })),
  ];
}

function operationOf(route: Route) {
  const { id, summary, body, status = 200, reply, mediaType, isOpen } = route;
  const content = { ...(reply && asJson(reply)), ...(mediaType && { [mediaType]: { schema: { type: 'string' } } }) };
  return {
    operationId: id,
    summary,
    parameters: parametersOf(route),
    ...(body && { requestBody: { required: true, content: asJson(body) } }),
    responses: { [status]: { description: 'Success', content }, default: { $ref: '#/components/responses/Error' } },
    ...(isOpen && { security: [] }),
  };
}

function describe(routes: readonly Route[]) {
  const paths: Record<string, object> = {};
  for (const each of routes) {
    const path = each.path.replace(PARAMETER, '{$1}');
    paths[path] = { ...paths[path], [each.method.toLowerCase()]: operationOf(each) };
  }
  return {
    openapi: '3.1.0',
    info: { title: 'Drover', version: '1' },
    security: [{ token: [] }],
    paths,
    components: {
      securitySchemes: { token: { type: 'http', scheme: 'bearer' } },
      responses: { Error: { description: 'What went wrong, and what to do about it', content: asJson(error) } },
    },
  };
}

/** These routes, with one that describes them all, and one that describes a workflow. */
export function withDescription(routes: readonly Route[]): Route[] {
  const all: Route[] = [
    ...routes,
    route({
      id: 'getWorkflowSchema',
      method: 'GET',
      path: '/api/v1/workflow.schema.json',
      summary: "The JSON Schema of a workflow's front matter",
      reply: z.looseObject({ $schema: z.string() }),
      handle: async () => frontMatterJsonSchema(),
    }),
    route({
      id: 'getOpenApi',
      method: 'GET',
      path: '/api/v1/openapi.json',
      summary: 'This description',
      reply: z.looseObject({ openapi: z.string() }),
      handle: async () => describe(all),
    }),
  ];
  return all;
}
