import { once } from 'node:events';
import { request } from 'node:http';
import { describe, expect, test } from 'vitest';
import { serveForJob } from '../../lib/roadmap/mcp/for-job.ts';
import { MAX_PLAN_BYTES } from '../../lib/roadmap/plan-input.ts';
import { planOf, startBench } from './fixture.ts';

const PING = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'ping' });

async function statusOf({ url, token }, { method = 'POST', body = PING, headers = {} }: any = {}) {
  const usual = {
    authorization: `Bearer ${token}`,
    accept: 'application/json, text/event-stream',
    'content-type': 'application/json',
  };
  const all = Object.entries({ ...usual, ...headers }).filter(([, value]) => value !== undefined);
  const sent = request(url, { method, headers: Object.fromEntries(all) }).end(method === 'POST' ? body : undefined);
  const [response] = await once(sent, 'response');
  sent.destroy();
  return response.statusCode;
}

describe('HTTP', () => {
  test('POST needs no session, GET is 405 and DELETE is 204', async () => {
    const { server } = await startBench();
    const statuses = ['POST', 'GET', 'DELETE'].map((method) => statusOf(server, { method }));
    expect(await Promise.all(statuses)).toEqual([200, 405, 204]);
  });

  test('a missing, malformed or unknown token is 401', async () => {
    const { server } = await startBench();
    const wrong = [undefined, server.token, `Bearer ${server.token}0`, `Bearer lo_pat_${'0'.repeat(32)}`];
    const statuses = wrong.map((authorization) => statusOf(server, { headers: { authorization } }));
    expect(await Promise.all(statuses)).toEqual([401, 401, 401, 401]);
  });

  test('a body over the limit is 413, and one that is not JSON is 400', async () => {
    const { server } = await startBench();
    expect(await statusOf(server, { body: PING.padEnd(MAX_PLAN_BYTES) })).toBe(200);
    expect(await statusOf(server, { body: PING.padEnd(MAX_PLAN_BYTES + 1) })).toBe(413);
    expect(await statusOf(server, { body: '{' })).toBe(400);
  });
});

describe("a job's server", () => {
  test('refuses a foreign Host or Origin, even with the token', async () => {
    const { server } = await startBench();
    expect(await statusOf(server, { headers: { host: 'example.com' } })).toBe(403);
    expect(await statusOf(server, { headers: { origin: 'https://example.com' } })).toBe(403);
  });

  test('has a token of its own, and ends with the job', async () => {
    const { server, planner } = await startBench();
    const other = await serveForJob(planner, ['read']);
    expect(other.token).toMatch(/^lo_pat_[0-9a-f]{32}$/);
    expect(await statusOf({ url: server.url, token: other.token })).toBe(401);
    expect(await statusOf(other)).toBe(200);
    await other.close();
    await expect(statusOf(other)).rejects.toThrow();
  });
});

describe('scopes', () => {
  const READ = ['get_issue', 'get_project', 'list_projects', 'list_workspaces', 'search_issues'];
  const ISSUES = ['create_issue', 'update_issue'];
  const PROJECTS = ['create_phase', 'create_project'];

  test.each([
    [['read'], READ],
    [
      ['read', 'issues:write'],
      [...READ, ...ISSUES],
    ],
    [['projects:write'], PROJECTS],
    [['*'], [...READ, ...ISSUES, ...PROJECTS, 'bulk_create_plan']],
  ])('%j lists only the tools that it may call', async (scopes, expected) => {
    const { tools } = await startBench({ scopes });
    expect(tools.map((tool) => tool.name).sort()).toEqual(expected.toSorted());
  });

  test('a refusal names the scope needed, and reaches Linear with nothing', async () => {
    const { call, linear } = await startBench({ scopes: ['read'] });
    await expect(call('create_issue', { title: 'A' })).rejects.toThrow(
      'create_issue needs the scope issues:write, but this token has: read',
    );
    await expect(call('bulk_create_plan', planOf(1))).rejects.toThrow('projects:write and issues:write');
    expect(linear.requests).toEqual([]);
  });

  test('every argument of every tool is described', async () => {
    const { tools } = await startBench();
    const undescribed = tools.flatMap(({ name, inputSchema }) =>
      Object.entries<any>(inputSchema.properties!)
        .filter(([, schema]) => !(schema.description ?? schema.anyOf?.[0].description))
        .map(([argument]) => `${name}.${argument}`),
    );
    expect(undescribed).toEqual([]);
  });
});
