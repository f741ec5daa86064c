import { randomUUID } from 'node:crypto';
import { expect, onTestFinished } from 'vitest';
import { freePort } from '../../lib/machine/ports.ts';
import { endTagged, JOB_TAG, taggedProcesses } from '../../lib/machine/tagged.ts';
import type { AppOptions } from '../../lib/screenshots/app.ts';
import { unconfined } from '../../lib/workspace/sandbox.ts';
import { scratch } from '../support/scratch.ts';

const promised: number[] = [];

/** A shell command for a server that answers every request by running `handler`. */
export const server = (handler: string, prelude = '') =>
  `node -e '${prelude}; require("http").createServer((request, response) => { ${handler} }).listen(process.env.PORT, "127.0.0.1")'`;

/** Options for an app of this test's own. The test fails if the app leaves a process behind. */
export async function appOptions(overrides: Partial<AppOptions>): Promise<AppOptions> {
  const tag = randomUUID();
  const port = await freePort(promised);
  promised.push(port);
  const cwd = scratch();
  onTestFinished(async () => {
    const left = await taggedProcesses(tag);
    await endTagged((other) => other === tag, 0);
    expect(left).toEqual([]);
  });
  return {
    url: 'http://127.0.0.1:$PORT',
    cwd,
    confine: unconfined,
    project: 'lo-eng-1',
    timeoutMs: 60_000,
    signal: new AbortController().signal,
    ...overrides,
    env: { PATH: process.env.PATH!, HOME: cwd, PORT: String(port), [JOB_TAG]: tag, ...overrides.env },
  };
}
