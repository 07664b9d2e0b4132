import { expect, it } from 'vitest';
import { openApi } from './support.ts';

it('describes every route that is served, with the rules that requests are held to', async () => {
  const { app, get } = await openApi();
  const { paths } = await get('/openapi.json');
  const described = Object.entries(paths).flatMap(([path, item]) =>
    Object.keys(item).map((method) => `${method.toUpperCase()} ${path}`),
  );
  const served = app.routes
    .filter(({ method }) => method !== 'ALL')
    .map(({ method, path }) => `${method} ${path.replace(/:(\w+)(\{.*\})?/, '{$1}')}`);
  expect(new Set(described)).toEqual(new Set(served));

  const { post } = paths['/api/v1/board/issues'];
  expect(post.requestBody.content['application/json'].schema).toMatchObject({
    required: ['title'],
    additionalProperties: false,
    properties: { title: { maxLength: 1000 } },
  });
  expect(paths['/api/v1/runs/{id}/events'].get.parameters).toMatchObject([
    { name: 'id', in: 'path' },
    { name: 'cursor', in: 'query' },
    { name: 'limit', schema: { maximum: 1000 } },
  ]);
});
