import { unconfined } from '../../lib/workspace/sandbox.ts';

export const options = (command: string, timeoutMs = 60_000) => ({
  command,
  timeoutMs,
  env: { PATH: process.env.PATH! },
  signal: new AbortController().signal,
  confine: unconfined,
  onStart() {},
});
