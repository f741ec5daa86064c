import { once } from 'node:events';
import { existsSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Common } from '../lib/cli/action.ts';
import { print } from '../lib/cli/terminal.ts';
import { harmless } from '../lib/config/inheritance.ts';
import { UsageError } from '../lib/domain/errors.ts';
import { freePort } from '../lib/machine/ports.ts';
import { obtainBrowser } from '../lib/screenshots/download.ts';
import { Store } from '../lib/store/store.ts';
import { linkWith, newToken, savedToken } from '../lib/web/token.ts';
import { obtainClaude } from './claude.ts';
import type { Script } from './model/index.ts';
import { playNight } from './night/play.ts';
import { fillBoard, nightScript } from './night/stories.ts';
import { openStage, type Stage } from './stage.ts';

interface Options extends Common {
  watch?: boolean;
  loop?: boolean;
  live?: boolean;
  serve?: string;
}

/** How long the model takes over each move when people are watching. */
const MOVE_MS = 1_500;
/** How long a morning stays up before the next night. */
const MORNING_MS = 20_000;

export async function demo(options: Options): Promise<void> {
  const { watch, loop, live, serve } = options;
  if (serve && (watch || loop || live)) throw new UsageError('--serve plays no night, so it takes no other flag');
  if (live && loop) throw new UsageError('--live with --loop would spend your quota without end. Leave one out');
  const stopping = new AbortController();
  const { signal } = stopping;
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => stopping.abort());
  const signalled = once(signal, 'abort');

  if (serve) return serveOnly(resolve(serve), signalled);
  const slowly: Script = (turn) => sleep(MOVE_MS).then(() => nightScript(turn));
  async function linger(): Promise<void> {
    if (loop) await sleep(MORNING_MS, null, { signal }).catch(() => {});
    else if (watch) await signalled;
  }
  // Every night has the same address, so that an open page follows them all.
  const [port, token] = [await freePort([]), newToken()];
  do {
    const dir = realpathSync(mkdtempSync(join(tmpdir(), 'lo-demo-')));
    const stage = await setStage(dir, watch || loop ? slowly : nightScript);
    try {
      if (live) useOwnLogin(stage);
      const link = serveViewAt(stage, port, token);
      await playNight(stage, { isLive: live === true, isWatched: Boolean(watch || loop), link, signal, linger });
    } finally {
      await stage.close();
      rmSync(dir, { recursive: true, force: true, maxRetries: 3 });
    }
  } while (loop && !signal.aborted);
}

async function setStage(dir: string, script: Script): Promise<Stage> {
  const [claude, browser] = await Promise.all([obtainClaude(), obtainBrowser(process.env)]);
  if (!browser) print('No Chrome or Chromium was found or could be downloaded, so pictures are left out.');
  const stage = await openStage(dir, script, claude);
  stage.configure(browser ? { LO_BROWSER: browser } : { LO_SCREENSHOTS: 'off' });
  fillBoard(stage);
  return stage;
}

function serveViewAt(stage: Stage, port: number, token: string): string {
  stage.configure({ LO_WEB_PORT: String(port) });
  const store = Store.open(stage.stateDir);
  savedToken.write(store, token);
  store.close();
  return linkWith(token, `http://127.0.0.1:${port}`);
}

function useOwnLogin(stage: Stage): void {
  Object.assign(stage.shell, harmless(process.env));
  stage.configure({
    ANTHROPIC_BASE_URL: undefined,
    ANTHROPIC_API_KEY: undefined,
    CLAUDE_CONFIG_DIR: undefined,
    CLAUDE_CODE_MAX_RETRIES: undefined,
  });
}

async function serveOnly(dir: string, signalled: Promise<unknown>): Promise<void> {
  // The stand-ins start empty, so the state of an earlier run would not fit them; and any other .env is someone's own.
  const taken = ['.env', 'state'].find((name) => existsSync(join(dir, name)));
  if (taken) throw new UsageError(`--serve is "${dir}", which already holds ${taken}. Name a new or empty folder`);
  const stage = await setStage(dir, nightScript);
  const { github, teammate, outsider } = stage;
  const people = {
    github: { repo: github.repo, teammate: teammate.github.token, outsider: outsider.token },
    linear: { teammate: teammate.linear.key },
  };
  writeFileSync(join(dir, 'people.json'), `${JSON.stringify(people, null, 2)}\n`);
  print('ready');
  await signalled;
  await stage.close();
}
