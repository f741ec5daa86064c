// GitHub's manifest flow: a page of ours posts the App's description to GitHub, which sends the browser back with a code.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Hono } from 'hono';
import { html } from 'hono/html';
import { messageOf } from '../../domain/errors.ts';
import { installPage, type NewApp, redeemManifestCode } from '../../github/app.ts';
import { connectAnonymously } from '../../github/client.ts';
import { WANTED_PERMISSIONS } from '../../github/permissions.ts';
import { warn } from '../../machine/terminal.ts';
import type { RateLimits } from '../../plan/rate-limits.ts';
import { listen } from '../../web/listen.ts';
import { isSameSecret, newToken } from '../../web/token.ts';

/** GitHub gives the whole flow an hour. */
export const PATIENCE_MS = 3_600_000;
const LONGEST_NAME = 34;

export interface Wanted {
  apiUrl: string;
  /** owner/name */
  repo: string;
  /** Where the key is saved. */
  dir: string;
}

/** Saves the key as soon as it comes, because GitHub never shows it again. */
export async function makeApp(wanted: Wanted, allowances: RateLimits): Promise<NewApp & { keyFile: string }> {
  const { apiUrl, dir } = wanted;
  mkdirSync(dir, { recursive: true, mode: 0o700 });
  // Without it, any page in the browser could hand us the code of someone else's App.
  const state = newToken();
  const pages = new Hono();
  pages.use(async (c, next) => {
    if (!isSameSecret(c.req.query('state') ?? '', state)) return c.text('Open the link that `init` printed.', 403);
    return next();
  });
  pages.get('/', (c) => c.html(formPage(wanted, `${listener.url}/created`, state)));
  const made = new Promise<NewApp & { keyFile: string }>((resolve, reject) => {
    pages.get('/created', async (c) => {
      try {
        const app = await redeemManifestCode(connectAnonymously(apiUrl, allowances), c.req.query('code') ?? '');
        const keyFile = join(dir, `github-app-${app.id}.pem`);
        writeFileSync(keyFile, app.privateKey, { mode: 0o600, flag: 'wx' });
        resolve({ ...app, keyFile });
        return c.redirect(installPage(app.url));
      } catch (error) {
        const text = `The App's key was not received: ${messageOf(error)}. If GitHub lists the App, generate a key there, and give it to \`init --github-app-id ID --github-app-key FILE\``;
        reject(new Error(text));
        return c.text(text, 502);
      }
    });
  });

  const listener = await listen({ host: '127.0.0.1', port: 0, setting: 'the network' }, pages);
  warn(`To make the App, open this link in a browser on this machine:\n${listener.url}/?state=${state}`);
  const timedOut = sleep(PATIENCE_MS, null, { ref: false }).then(() => {
    throw new Error('No App was made within an hour. Run `init --github-app` again');
  });
  try {
    return await Promise.race([made, timedOut]);
  } finally {
    // The browser is still owed its answer.
    setImmediate(listener.close);
  }
}

/** With no credential yet, it cannot be asked whether the repository's owner is an organisation. So the person says. */
function formPage({ apiUrl, repo }: Wanted, redirectUrl: string, state: string): ReturnType<typeof html> {
  const site = new URL(apiUrl).origin.replace('//api.', '//');
  const [owner = ''] = repo.split('/');
  const manifest = JSON.stringify({
    name: `${owner.slice(0, LONGEST_NAME - '-orchestrator'.length)}-orchestrator`,
    description: 'Works on tickets overnight, and leaves reviewed pull requests.',
    url: `${site}/${repo}`,
    public: false,
    redirect_url: redirectUrl,
    default_permissions: WANTED_PERMISSIONS,
  });
  return html`<!doctype html>
<meta charset="utf-8">
<meta name="color-scheme" content="light dark">
<title>Make the GitHub App</title>
<style>
  body { font: 1rem/1.5 system-ui; max-width: 36rem; margin: 4rem auto; padding: 0 1rem }
  button { font: inherit; padding: 0.5rem 1rem; margin: 0 0.5rem 0.5rem 0 }
</style>
<h1>Make the GitHub App</h1>
<p>GitHub will let you name the App, and then ask where to install it. Choose <b>${repo}</b>, and any private repository
that it needs as a submodule or dependency.</p>
<p>The App must belong to <b>${owner}</b>, which is:</p>
<form method="post">
  <input type="hidden" name="manifest" value="${manifest}">
  <button formaction="${site}/organizations/${owner}/settings/apps/new?state=${state}">An organisation</button>
  <button formaction="${site}/settings/apps/new?state=${state}">My own account</button>
</form>`;
}
