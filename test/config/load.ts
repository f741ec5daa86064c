import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { loadConfig } from '../../lib/config/config.ts';
import { scratch } from '../support/scratch.ts';

/** Loads a .env with this text, and an .mcp.json beside it if one is given. */
export function load(text: string | Buffer, shell: Record<string, string> = {}, mcp?: string | object) {
  const dir = scratch();
  writeFileSync(join(dir, '.env'), text);
  if (mcp) writeFileSync(join(dir, '.mcp.json'), typeof mcp === 'string' ? mcp : JSON.stringify(mcp));
  return loadConfig(join(dir, '.env'), { LO_GITHUB_REPO: 'acme/shop', ...shell });
}

/** Writes these files, a .env and some in repos/, and loads them. */
export function loadFiles(files: Record<string, string>, dir = scratch(), shell: Record<string, string> = {}) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), text);
  }
  return loadConfig(join(dir, '.env'), { XDG_STATE_HOME: join(dir, 'states'), ...shell });
}
