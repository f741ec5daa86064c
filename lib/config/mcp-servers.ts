import { existsSync } from 'node:fs';
import * as z from 'zod/mini';
import { messageOf, UsageError } from '../domain/errors.ts';
import { readText, type Variables } from './env-file.ts';
import { secretsIn } from './secrets.ts';

/** The servers that the orchestrator gives every agent itself. */
const RESERVED = ['linear', 'browser'];

const stringMap = z.optional(z.record(z.string(), z.string()));
const server = z.union([
  z.looseObject({
    type: z.optional(z.literal('stdio')),
    command: z.string(),
    args: z.optional(z.array(z.string())),
    env: stringMap,
    headers: z.optional(z.undefined()),
  }),
  z.looseObject({ type: z.enum(['http', 'sse', 'ws']), url: z.string(), headers: stringMap, env: stringMap }),
]);

export interface McpServers {
  /** Those of each repository. */
  servers: Record<string, object>[];
  secrets: string[];
}

/**
 * Reads the operator's .mcp.json. Variables are expanded here, because the agent's CLI does not inherit them.
 * A repository that lacks one of a server's variables does without that server. It is an error if they all do.
 */
export function readMcpServers(file: string, ofEach: Variables[]): McpServers {
  const found: McpServers = { servers: ofEach.map(() => ({})), secrets: [] };
  if (!existsSync(file)) return found;
  const invalid = (problem: string): UsageError => new UsageError(`${file}: ${problem}`);
  let json: unknown;
  try {
    json = JSON.parse(readText(file));
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    // JSON.parse's message is not shown, because it may quote a key from the file.
    throw invalid(
      `it is not valid JSON${/ at position \d+/.exec(messageOf(error)) ?? ''}. Look for a comment or a comma`,
    );
  }
  const parsed = z.object({ mcpServers: z.record(z.string(), z.unknown()) }).safeParse(json);
  if (!parsed.success) throw invalid('it must be an object with "mcpServers" in it, as in .mcp.example.json');
  for (const [name, given] of Object.entries(parsed.data.mcpServers)) {
    if (RESERVED.includes(name)) throw invalid(`"${name}" is the name of a built-in server. Call yours something else`);
    const expanded = ofEach.map((variables) => expand(given, variables));
    if (expanded.every(({ unset }) => unset)) {
      throw invalid(
        `\${${expanded[0]?.unset}} is not set, or is a credential that agents may not have. Set another in the .env`,
      );
    }
    for (const [index, { value, used, unset }] of expanded.entries()) {
      if (unset) continue;
      const { data } = server.safeParse(value);
      if (!data) throw invalid(`"${name}" needs a "command" with a list of "args", or "type": "http" and a "url"`);
      found.servers[index] = { ...found.servers[index], [name]: data };
      found.secrets.push(...secretsIn(used), ...secretsIn({ ...data.env, ...data.headers }));
    }
  }
  return found;
}

function expand(given: unknown, variables: Variables): { value: unknown; used: Variables; unset?: string } {
  const used: Variables = {};
  const inText = (text: string): string =>
    text.replace(/\$\{(\w+)(?::-([^}]*))?\}/g, (_whole, name: string, fallback?: string) => {
      used[name] = variables[name] || fallback;
      return used[name] ?? '';
    });
  const value = JSON.parse(JSON.stringify(given), (_name, one) => (typeof one === 'string' ? inText(one) : one));
  return { value, used, unset: Object.keys(used).find((name) => used[name] === undefined) };
}
