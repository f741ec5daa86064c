// A webhook only brings the next probe forward. Nothing in its body is acted on, so a repeat or a replay does no harm.
import { createHmac } from 'node:crypto';
import type { Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import type { Config } from '../config/config.ts';
import { fieldOf, jsonApp, readBody } from './guards.ts';
import { isSameSecret } from './token.ts';

/** Far more than an issue, a comment or a check takes. */
export const MAX_WEBHOOK_BYTES = 4 * 2 ** 20;
/** As Linear's own SDK has it. */
const FRESH_MS = 60_000;
/** Webhooks without end then cause 360 probes an hour, well within both services' rate limits. */
export const MIN_GAP_MS = 10_000;

export function webhookApp(repositories: Pick<Config, 'repo' | 'credentials'>[], wake: () => void): Hono {
  const linearWebhook = repositories[0]?.credentials.linearWebhook;
  const githubSecrets = repositories.flatMap(({ credentials }) => credentials.githubWebhook ?? []);
  const app = jsonApp();
  const wakeSoon = coalesced(wake);
  if (linearWebhook) {
    app.post('/webhook/linear', async (c) => {
      const body = await signedBody(c.req.raw, 'Linear-Signature', '', [linearWebhook]);
      const sentAt = fieldOf(body, 'webhookTimestamp');
      if (typeof sentAt !== 'number' || Math.abs(Date.now() - sentAt) > FRESH_MS) {
        throw new HTTPException(401, { message: "webhookTimestamp is not within a minute of this machine's clock" });
      }
      wakeSoon();
      return c.json({ ok: true });
    });
  }
  if (githubSecrets.length > 0) {
    app.post('/webhook/github', async (c) => {
      const body = await signedBody(c.req.raw, 'X-Hub-Signature-256', 'sha256=', githubSecrets);
      // An organisation's webhook reports on all its repositories, and most of those are not ours.
      const about = (fieldOf(body, 'repository') as { full_name?: unknown } | null)?.full_name;
      const isOurs = repositories.some(({ repo }) => repo.toLowerCase() === String(about).toLowerCase());
      if (about && !isOurs && repositories.length > 1)
        return c.json({ ok: true, ignored: `${about} is not served here` });
      wakeSoon();
      return c.json({ ok: true });
    });
  }
  return app;
}

async function signedBody(request: Request, header: string, prefix: string, secrets: string[]): Promise<Buffer> {
  const signature = request.headers.get(header);
  if (!signature) throw new HTTPException(401, { message: `${header} is missing` });
  const body = await readBody(request, MAX_WEBHOOK_BYTES);
  const sign = (secret: string): string => prefix + createHmac('sha256', secret).update(body).digest('hex');
  if ([...new Set(secrets)].some((secret) => isSameSecret(signature, sign(secret)))) return body;
  throw new HTTPException(401, { message: `${header} does not match the secret` });
}

/** The first call acts at once. All that follow within the gap act once, at its end, so that the last is never lost. */
function coalesced(act: () => void): () => void {
  let isResting = false;
  let isOwed = false;
  return function call() {
    isOwed = isResting;
    if (isResting) return;
    isResting = true;
    act();
    setTimeout(() => {
      isResting = false;
      if (isOwed) call();
    }, MIN_GAP_MS).unref();
  };
}
