// A view that is a request to the app's API. It needs no browser.
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { messageOf } from '../domain/errors.ts';
import type { ViewRequest } from '../domain/view.ts';
import { withDeadline } from '../machine/retry.ts';
import { count } from '../text/format.ts';
import { cookiesFor, type LoginState } from './login-state.ts';

export interface AppResponse {
  status: number;
  /** The status line, the headers that matter, and the body. JSON is indented. */
  text: string;
}

export interface RequestOptions {
  login: LoginState;
  timeoutMs: number;
  signal: AbortSignal;
}

/** Enough to parse any JSON that a person would read. A stream is cut off here. */
const MAX_BYTES = 2 ** 20;
/** The others change with every request, or hold cookies. */
const SHOWN_HEADERS = ['content-type', 'location'];
/** With these, a proxy in front of the app could pass the request on to another host. */
const ROUTING_HEADER = /^(host|forwarded|x-forwarded-.*)$/i;

/** Sends one request to `url`, straight and without following a redirect. Throws if no whole response comes. */
export function sendRequest(url: URL, request: ViewRequest, options: RequestOptions): Promise<AppResponse> {
  const { method, headers = {}, body } = request;
  const cookie = cookiesFor(url, options.login);
  const allHeaders = {
    ...(body && { 'content-type': 'application/json', 'content-length': Buffer.byteLength(body) }),
    ...(cookie && { cookie }),
    ...Object.fromEntries(Object.entries(headers).filter(([name]) => !ROUTING_HEADER.test(name))),
  };
  return withDeadline(options.timeoutMs, async (deadline) => {
    const signal = AbortSignal.any([options.signal, deadline]);
    try {
      const response = await new Promise<IncomingMessage>((resolve, reject) => {
        // Not `fetch`, which goes through the company's proxy.
        (url.protocol === 'https:' ? https : http)
          .request(url, { method, headers: allHeaders, agent: false, signal }, resolve)
          .on('error', reject)
          .end(body);
      });
      return await readResponse(response, url);
    } catch (error) {
      throw new Error(deadline.aborted ? `no whole response within ${options.timeoutMs / 1000} s` : messageOf(error));
    }
  });
}

async function readResponse(response: IncomingMessage, { origin }: URL): Promise<AppResponse> {
  const { statusCode: status = 0, statusMessage, headers } = response;
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of response) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > MAX_BYTES) break;
  }
  const lines = SHOWN_HEADERS.flatMap((name) => (headers[name] ? `${name}: ${headers[name]}` : []));
  const text = [`${status} ${statusMessage}`, ...lines, '', showBody(Buffer.concat(chunks))].join('\n');
  // The app's port is this job's own, and means nothing to a reader.
  return { status, text: text.replaceAll(`${origin}/`, '/').trimEnd() };
}

function showBody(bytes: Buffer): string {
  const text = bytes.toString();
  if (text.includes('\0')) return `[${count(bytes.length, 'byte')} that are not text]`;
  try {
    const value = JSON.parse(text);
    // Parsing rounds a long id and rewrites 1.50, and then the text would not be what the app sent.
    const isExact = JSON.stringify(value).replace(/\s/g, '') === text.replace(/\s/g, '');
    return isExact ? JSON.stringify(value, null, 2) : text;
  } catch {
    return text;
  }
}
