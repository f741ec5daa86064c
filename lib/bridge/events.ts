import type { Readable } from 'node:stream';
import * as z from 'zod';

// The parts of the CLI's output that we read. Each non-essential field has its own fallback, so that a change to
// one field in a later version does not make a whole result unreadable.
function maybe<T extends z.ZodType>(schema: T): z.ZodCatch<z.ZodOptional<T>> {
  return schema.optional().catch(undefined);
}

/** A list that drops the entries which do not match the schema. */
function listOf<T>(schema: z.ZodType<T>): z.ZodType<T[]> {
  return z
    .array(z.unknown())
    .catch([])
    .transform((entries) => entries.flatMap((entry) => schema.safeParse(entry).data ?? []));
}

const count = z.number().catch(0);
const label = maybe(z.string());
const text = z.object({ type: z.literal('text'), text: z.string() });
const toolUse = z.object({
  type: z.literal('tool_use'),
  id: z.string(),
  name: z.string(),
  input: z.record(z.string(), z.unknown()),
});
const toolResult = z.object({
  type: z.literal('tool_result'),
  tool_use_id: z.string(),
  is_error: z.boolean().catch(false),
  content: z.union([z.string(), listOf(text).transform((blocks) => blocks.map(({ text }) => text).join('\n'))]),
});

const messageTokens = z
  .object({
    input_tokens: count,
    cache_read_input_tokens: count,
    cache_creation_input_tokens: count,
    output_tokens: count,
  })
  .transform((usage) => ({
    input: usage.input_tokens + usage.cache_read_input_tokens + usage.cache_creation_input_tokens,
    output: usage.output_tokens,
  }));
const modelTokens = z
  .object({ inputTokens: count, cacheReadInputTokens: count, cacheCreationInputTokens: count, outputTokens: count })
  .transform((usage) => ({
    input: usage.inputTokens + usage.cacheReadInputTokens + usage.cacheCreationInputTokens,
    output: usage.outputTokens,
  }));

const init = z.object({
  type: z.literal('init'),
  mcp_servers: listOf(z.object({ name: z.string(), status: z.string() })),
  sandbox_enabled: maybe(z.boolean()),
});
const retry = z.object({ type: z.literal('api_retry'), attempt: count, error_status: maybe(z.number()), error: label });
const assistant = z.object({
  type: z.literal('assistant'),
  message: z.object({ id: z.string(), content: listOf(z.union([text, toolUse])), usage: maybe(messageTokens) }),
  subagent_type: label,
  /** Set when the message is the CLI's report of a failed request, not a reply from the model. */
  error: label,
});
const user = z.object({
  type: z.literal('user'),
  message: z.object({ content: listOf(toolResult) }),
  subagent_type: label,
  uuid: label,
});
const rateLimit = z.object({
  type: z.literal('rate_limit_event'),
  rate_limit_info: z.object({
    status: z.string(),
    resetsAt: maybe(z.number()),
    isUsingOverage: maybe(z.boolean()),
    errorCode: label,
    unifiedWindows: maybe(z.object({ seven_day: z.object({ utilization: z.number(), resetsAt: z.number() }) })),
  }),
});
const result = z.object({
  type: z.literal('result'),
  is_error: z.boolean(),
  subtype: label,
  terminal_reason: label,
  startup_failure_reason: label,
  api_error_status: maybe(z.number()),
  result: label,
  errors: listOf(z.string()),
  structured_output: z.unknown().optional(),
  permission_denials: listOf(z.object({ tool_name: z.string(), tool_input: z.record(z.string(), z.unknown()) })),
  total_cost_usd: maybe(z.number()),
  model_usage_since_last_result: maybe(z.record(z.string(), modelTokens)),
});
const fallback = z.object({ type: z.literal('model_fallback'), content: z.string() });
/** The answer to `costRequest`, or a refusal of it. */
const cost = z.object({
  type: z.literal('control_response'),
  response: z.object({ response: z.object({ text: z.string() }).catch({ text: '' }) }),
});
const cliEvent = z.discriminatedUnion('type', [init, retry, fallback, assistant, user, rateLimit, cost, result]);

export type CliEvent = z.infer<typeof cliEvent>;
export type InitEvent = z.infer<typeof init>;
export type AssistantEvent = z.infer<typeof assistant>;
export type RateLimitEvent = z.infer<typeof rateLimit>;
export type ResultEvent = z.infer<typeof result>;

/** Undefined for a line that is not an event we read. A `system` event gets its subtype as its type. */
export function parseEvent(line: string): CliEvent | undefined {
  try {
    const event = JSON.parse(line);
    return cliEvent.safeParse(event.type === 'system' ? { ...event, type: event.subtype } : event).data;
  } catch {
    return undefined;
  }
}

export function failedServers({ mcp_servers }: InitEvent): string[] {
  return mcp_servers.filter(({ status }) => status === 'failed' || status === 'needs-auth').map(({ name }) => name);
}

/** A line of input. Without `client_composed`, `@/path` in the text would attach a file, and `/clear` would run. */
export function userMessage(uuid: string, content: string): string {
  return JSON.stringify({ type: 'user', uuid, client_composed: true, message: { role: 'user', content } });
}

/** A line of input that asks what the session has cost so far. The CLI answers it by itself, also during a tool call. */
export function costRequest(id: string): string {
  return JSON.stringify({ type: 'control_request', request_id: id, request: { subtype: 'get_session_cost' } });
}

/** The longest valid line holds a 5 MB image twice, in base64. */
export const MAX_LINE_CHARS = 16 * 1024 * 1024;

/** The lines of a stream. A line that is too long is truncated, and then ignored as invalid JSON. */
export async function* boundedLines(stream: Readable): AsyncGenerator<string> {
  let line = '';
  try {
    for await (const chunk of stream.setEncoding('utf8') as AsyncIterable<string>) {
      for (const [index, piece] of chunk.split('\n').entries()) {
        if (index > 0) {
          yield line;
          line = '';
        }
        line += piece.slice(0, MAX_LINE_CHARS - line.length);
      }
    }
  } catch (error) {
    // Expected: the runner closes the stream if a leftover process keeps the pipe open.
    if ((error as NodeJS.ErrnoException).code !== 'ERR_STREAM_PREMATURE_CLOSE') throw error;
  }
  if (line) yield line;
}
