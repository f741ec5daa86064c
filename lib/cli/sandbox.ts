// The process that runs one set-up, check or app in the sandbox, and serves its network proxy meanwhile.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { constants } from 'node:os';
import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import { getDefaultWritePaths, SandboxManager } from '@anthropic-ai/sandbox-runtime';
import { PROTECTED_FILES } from '../bridge/placeholders.ts';
import { packageRoot } from '../config/package-root.ts';
import { messageOf } from '../domain/errors.ts';
import { oneLine } from '../text/format.ts';
import { RELAY_FD, relayInto } from '../workspace/port-relay.ts';
import { type SandboxedCommand, shellQuote } from '../workspace/sandbox.ts';

const request: SandboxedCommand = JSON.parse(process.argv[2] ?? '');
const { script, cwd, appUrl, installsHooks, tempDir, privatePaths, domains } = request;
const isLinux = process.platform === 'linux';
const dist = join(packageRoot, 'dist');
const refusedHosts = new Set<string>();

/** What a program outside the sandbox may later obey, such as Claude Code's hooks and git's. */
function protectedPaths(): string[] {
  // Linux blocks a missing path with an empty file, but a missing parent with an empty folder, which git does not see.
  const claude = isLinux && !existsSync(join(cwd, '.claude')) ? '.claude/settings.json' : '.claude';
  const present = PROTECTED_FILES.filter((name) => existsSync(join(cwd, name)));
  // While any file in .git is protected, the folder cannot be swapped for another.
  const inGit = installsHooks ? ['.git/objects/info/alternates'] : ['.git/config', '.git/hooks'];
  const git = existsSync(join(cwd, '.git')) ? inGit : [];
  return [claude, ...git, ...present].map((name) => join(cwd, name));
}

async function startSandbox(): Promise<void> {
  // The library would fill its working folder with unreadable placeholder files, on which linters fail.
  process.chdir(dist);
  const writableByDefault = getDefaultWritePaths().filter((path) => !path.startsWith('/dev/') && existsSync(path));
  await SandboxManager.initialize(
    {
      network: { allowedDomains: domains, deniedDomains: [], allowLocalBinding: true },
      filesystem: {
        // These are globs, in which a bracket does not match itself.
        denyRead: privatePaths.map((path) => path.replace(/[[\]]/g, '?')),
        allowWrite: [cwd, tempDir],
        denyWrite: [...protectedPaths(), ...writableByDefault],
      },
      // It searches only that working folder, so ripgrep need not be installed.
      ripgrep: { command: 'true' },
    },
    async ({ host }) => {
      refusedHosts.add(host);
      return false;
    },
  );
}

async function runCommand(): Promise<number> {
  const relayUrl = isLinux ? appUrl : undefined;
  const relay = relayUrl && [process.execPath, join(dist, 'relay.js'), relayUrl].map(shellQuote).join(' ');
  const wrapped = await SandboxManager.wrapWithSandbox(relay ? `${relay} &\nexec ${RELAY_FD}>&-\n${script}` : script);
  const child = spawn('bash', ['--norc', '-c', `exec ${wrapped}`], {
    cwd,
    stdio: ['inherit', 'inherit', 'inherit', relay ? 'pipe' : 'ignore'],
  });
  for (const signal of ['SIGTERM', 'SIGINT'] as const) process.on(signal, () => child.kill(signal));
  const [[code, signal]] = await Promise.all([
    once(child, 'exit'),
    relayUrl && relayInto(child.stdio[RELAY_FD] as Duplex, relayUrl),
  ]);
  return code ?? 128 + constants.signals[signal as NodeJS.Signals];
}

function failureNote(): string {
  return refusedHosts.size > 0
    ? `The sandbox (LO_SANDBOX=1) refused connections to ${oneLine([...refusedHosts].join(', '))}. Add what is needed to LO_SANDBOX_DOMAINS.`
    : 'This ran in the sandbox (LO_SANDBOX=1), where it can write only to its own folder and reach only LO_SANDBOX_DOMAINS.';
}

try {
  await startSandbox();
  process.exitCode = await runCommand();
  if (process.exitCode !== 0) console.error(failureNote());
} catch (error) {
  process.exitCode = 1;
  console.error(`LO_SANDBOX is on, and the sandbox could not start: ${messageOf(error)}`);
}
await SandboxManager.reset();
process.exit();
