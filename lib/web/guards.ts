import type { HttpBindings } from '@hono/node-server';
import { Hono, type MiddlewareHandler } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { messageOf, UsageError } from '../domain/errors.ts';
import { oneLine } from '../text/format.ts';
import { hostInUrl } from './listen.ts';

const LOOPBACK = ['localhost', '127.0.0.1', '[::1]'];

const HEADERS = {
  'content-security-policy': [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "connect-src 'self'",
    "img-src 'self' blob:",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
  ].join('; '),
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'no-referrer',
  'cross-origin-resource-policy': 'same-origin',
  'cache-control': 'no-store',
};

/** An app whose every failure is `{"error": "…"}`. */
export function jsonApp(redact: (text: string) => string = String): Hono {
  return new Hono()
    .notFound((c) => c.json({ error: `There is no ${c.req.method} ${oneLine(c.req.path)}` }, 404))
    .onError((error, c) => {
      const status = error instanceof HTTPException ? error.status : error instanceof UsageError ? 400 : 500;
      return c.json({ error: redact(messageOf(error)) }, status);
    });
}

/**
 * Any web page can reach loopback: under its own Origin, or under a Host name that it has pointed here.
 * The port is not checked, so that the view works through `ssh -L`.
 */
export function ownSiteOnly(configuredHost: string): MiddlewareHandler<{ Bindings: HttpBindings }> {
  return async (c, next) => {
    const host = c.req.header('host')?.toLowerCase() ?? '';
    const origin = c.req.header('origin');
    const reached = c.env.incoming.socket.localAddress?.replace(/^::ffff:/, '') ?? configuredHost;
    const names = [...LOOPBACK, hostInUrl(configuredHost.toLowerCase()), hostInUrl(reached)];
    if (!names.includes(host.replace(/:\d+$/, ''))) {
      throw new HTTPException(403, { message: `The Host "${oneLine(host)}" is neither loopback nor LO_WEB_HOST` });
    }
    if (origin !== undefined && origin !== `http://${host}`) {
      throw new HTTPException(403, { message: `The Origin "${oneLine(origin)}" is not this server's` });
    }
    await next();
    for (const [name, value] of Object.entries(HEADERS)) c.res.headers.set(name, value);
  };
}

/** Stops reading at the limit, whether or not the request says how long it is. */
export async function readBody(request: Request, maxBytes: number): Promise<Buffer> {
  const tooLarge = new HTTPException(413, { message: `The body is over the limit of ${maxBytes} bytes` });
  if (Number(request.headers.get('content-length')) > maxBytes) throw tooLarge;
  const reader = request.body?.getReader();
  const chunks: Uint8Array[] = [];
  let size = 0;
  for (let read = await reader?.read(); read?.value; read = await reader?.read()) {
    size += read.value.length;
    if (size > maxBytes) throw tooLarge;
    chunks.push(read.value);
  }
  return Buffer.concat(chunks);
}

/** One field of a JSON object. Undefined if the body is anything else. */
export function fieldOf(body: Buffer, name: string): unknown {
  try {
    return JSON.parse(body.toString())[name];
  } catch {
    return undefined;
  }
}
