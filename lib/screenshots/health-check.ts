import http from 'node:http';
import https from 'node:https';
import { connect } from 'node:net';

/** A local port accepts or refuses at once. */
const CONNECT_TIMEOUT_MS = 1_000;
/** A dev server compiles on its first request. If that takes longer, it keeps compiling and we ask again. */
const REQUEST_TIMEOUT_MS = 15_000;

/** Whether anything at all listens on the URL's port, even something that does not speak HTTP. */
export function isListening(url: string): Promise<boolean> {
  const { hostname, port, protocol } = new URL(url);
  return new Promise((resolve) => {
    const socket = connect({
      host: hostname.replace(/^\[|\]$/g, ''),
      port: Number(port) || (protocol === 'https:' ? 443 : 80),
      timeout: CONNECT_TIMEOUT_MS,
    });
    socket.once('connect', () => {
      resolve(true);
      socket.destroy();
    });
    socket.once('timeout', () => socket.destroy());
    socket.on('error', () => resolve(false));
    socket.once('close', () => resolve(false));
  });
}

/** The HTTP status at the URL, without following a redirect; undefined if there is no answer. */
export function statusOf(url: string, limitMs: number, signal: AbortSignal): Promise<number | undefined> {
  return new Promise((resolve) => {
    // Only the status is read, so the certificate is not checked here. The browser checks it later.
    const options = { agent: false, rejectUnauthorized: false, signal, headers: { accept: 'text/html,*/*' } };
    const request = (url.startsWith('https:') ? https : http).get(url, options, (response) => {
      resolve(response.statusCode);
      request.destroy();
    });
    const timer = setTimeout(() => request.destroy(), Math.min(limitMs, REQUEST_TIMEOUT_MS));
    request.on('error', () => resolve(undefined));
    request.once('close', () => clearTimeout(timer));
  });
}
