// Temporal's packages take 276 MB, so they are installed only for those who turn it on, and loaded only then.
import { copyFileSync, existsSync, mkdtempSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type * as ActivitySdk from '@temporalio/activity';
import type * as ClientSdk from '@temporalio/client';
import type * as WorkerSdk from '@temporalio/worker';
import { packageRoot } from '../../config/package-root.ts';
import { messageOf } from '../../domain/errors.ts';
import { run } from '../../machine/run.ts';
import { oneLine } from '../../text/format.ts';

export const SDK_DIR = join(packageRoot, 'lib', 'runners', 'temporal');
const MODULES = join(SDK_DIR, 'node_modules');
const INSTALL = ['npm', 'ci', '--ignore-scripts', '--no-audit', '--no-fund'] as const;
const COMMAND = `npm ci --ignore-scripts --prefix ${JSON.stringify(SDK_DIR)}`;
/** Enough for a slow line. */
const INSTALL_TIMEOUT_MS = 15 * 60_000;

interface Packages {
  activity: typeof ActivitySdk;
  client: typeof ClientSdk;
  worker: typeof WorkerSdk;
}

const readJson = (file: string) => JSON.parse(readFileSync(file, 'utf8'));

export function isSdkInstalled(): boolean {
  return Object.entries(readJson(join(SDK_DIR, 'package.json')).dependencies).every(([name, version]) => {
    const manifest = join(MODULES, name, 'package.json');
    return existsSync(manifest) && readJson(manifest).version === version;
  });
}

export function sdk<Name extends keyof Packages>(name: Name): Packages[Name] {
  try {
    return createRequire(join(SDK_DIR, 'package.json'))(`@temporalio/${name}`);
  } catch (error) {
    throw isSdkInstalled()
      ? error
      : new Error(`its packages are not installed. \`doctor\` installs them, as does \`${COMMAND}\``);
  }
}

/** It installs in a folder of its own first, so that several processes can do so at once. */
export async function installSdk(onStart: () => void): Promise<void> {
  if (isSdkInstalled()) return;
  onStart();
  let draft: string | undefined;
  try {
    draft = mkdtempSync(`${MODULES}-`);
    for (const file of ['package.json', 'package-lock.json']) copyFileSync(join(SDK_DIR, file), join(draft, file));
    const { ok, stderr } = await run([...INSTALL, '--prefix', draft], { timeoutMs: INSTALL_TIMEOUT_MS });
    if (!ok) throw new Error(oneLine(stderr));
    if (isSdkInstalled()) return;
    rmSync(MODULES, { recursive: true, force: true });
    renameSync(join(draft, 'node_modules'), MODULES);
  } catch (error) {
    throw new Error(
      `Its packages could not be installed (${messageOf(error)}). Run \`${COMMAND}\`, as a user who may write there`,
    );
  } finally {
    if (draft) rmSync(draft, { recursive: true, force: true });
  }
}
