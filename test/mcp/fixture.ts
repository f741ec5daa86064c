import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { onTestFinished } from 'vitest';
import { startLinear } from '../../demo/linear/index.ts';
import { serveForJob } from '../../lib/roadmap/mcp/for-job.ts';
import { connectLinear } from '../../lib/trackers/linear/client.ts';

/** The SDK's own client, talking to our server, talking to the Linear stand-in. */
export async function startBench({ scopes = ['*'], defaults = {}, ...overrides }: any = {}) {
  const linear = await startLinear();
  const ada = linear.addUser({ name: 'Ada Lovelace' });
  const grace = linear.addUser({ name: 'Grace Hopper' });
  const team = linear.addTeam({ name: 'Engineering', key: 'ENG' });
  const design = linear.addTeam({ name: 'Design', key: 'DES' });
  const planner = {
    api: connectLinear(ada.key, `${linear.url}/graphql`, { spentUntil: () => 0, spend: () => {} }),
    defaults: { teamId: team.id, readyStatus: 'Todo', tier1UserId: ada.id, ...defaults },
    redact: (text) => text.replaceAll('hunter2', '[redacted]'),
    ...overrides,
  };
  const server = await serveForJob(planner, scopes);
  const client = new Client({ name: 'test', version: '1' });
  const requestInit = { headers: { authorization: `Bearer ${server.token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(server.url), { requestInit }));
  // From here on, the client checks every result against the tool's output schema.
  const { tools } = await client.listTools();
  onTestFinished(async () => {
    await client.close();
    await server.close();
    await linear.close();
  });

  async function call(name, args = {}): Promise<any> {
    const result = await client.callTool({ name, arguments: args });
    if (result.isError) throw new Error(result.content[0].text);
    return result.structuredContent;
  }

  const writes = () => linear.requests.filter((request) => request.writes);
  const titled = (title) => linear.issues.find((issue) => issue.title === title)!;
  const blockersOf = (title) => titled(title).inverseRelations.map((relation) => relation.issue.title);
  return { linear, ada, grace, team, design, planner, server, tools, call, writes, titled, blockersOf };
}

/** A plan whose phases have the given sizes, with tasks titled 1.1, 1.2, 2.1 and so on. */
export function planOf(...sizes: number[]): any {
  const phases = sizes.map((size, p) => ({
    name: `Step ${p + 1}`,
    tasks: Array.from({ length: size }, (_, t) => ({ title: `${p + 1}.${t + 1}` })),
  }));
  return { project: 'Dark mode', phases };
}
