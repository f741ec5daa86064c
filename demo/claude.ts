import { realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { run } from '../lib/machine/run.ts';
import { print } from '../lib/machine/terminal.ts';
import { installedClaude } from './model/cli.ts';

const PACKAGE = '@anthropic-ai/claude-code';
/** Enough for a slow line. */
const DOWNLOAD_TIMEOUT_MS = 15 * 60_000;

/** The Claude Code CLI for a demo: the project's own, or the user's, or the pinned version by way of npx. */
export async function obtainClaude(): Promise<string> {
  const found = installedClaude() ?? (await run(['sh', '-c', 'command -v claude'])).stdout.trim();
  if (found) return found;
  const { devDependencies } = createRequire(import.meta.url)('linear-orchestrator/package.json');
  const pinned = `${PACKAGE}@${devDependencies[PACKAGE]}`;
  print(`There is no claude on PATH, so npx is fetching ${pinned}…`);
  const npx = await run(['npx', '--yes', '--package', pinned, '--call', 'command -v claude'], {
    timeoutMs: DOWNLOAD_TIMEOUT_MS,
  });
  if (!npx.ok) throw new Error(`npx could not fetch ${pinned}: ${npx.stderr.trim()}`);
  const fetched = installedClaude(realpathSync(npx.stdout.trim()));
  if (!fetched) throw new Error(`${pinned} has no build for ${process.platform} on ${process.arch}`);
  return fetched;
}
