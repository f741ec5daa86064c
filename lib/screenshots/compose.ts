import { existsSync } from 'node:fs';
import { type Argv, type RunResult, run } from '../machine/run.ts';

export interface Stack {
  composeFile: string;
  cwd: string;
  env: Record<string, string>;
  project: string;
}

/** The part of `docker compose config` that says what two projects would share. */
interface Config {
  name: string;
  services?: Record<string, Service>;
  volumes?: Record<string, Resource>;
  networks?: Record<string, Resource>;
}

interface Service {
  container_name?: string;
  network_mode?: string;
  image?: string;
  build?: unknown;
  ports?: { published?: string | number }[];
}

interface Resource {
  name?: string;
  external?: boolean;
}

/** Removing a large stack takes a while, but an engine that hangs must not hold a slot all night. */
const COMMAND_TIMEOUT_MS = 120_000;
/** The containers' data is thrown away, so there is little to wait for. */
const CONTAINER_GRACE_SECONDS = 3;
/** Compose puts the reason in its last lines. */
const ERROR_TAIL_CHARS = 1_000;

/** Runs in the foreground, so that we see the stack's log and exit like any other app's. */
export function upCommand(stack: Stack): Argv {
  return ['docker', 'compose', '--project-name', stack.project, '--file', stack.composeFile, 'up', '--build'];
}

/** Whether the file hard-codes a port or a name that two projects cannot share. True if the file is unreadable. */
export async function isExclusive(stack: Stack): Promise<boolean> {
  const config = await readConfig(stack);
  if (!config) return true;
  return (
    Object.values(config.services ?? {}).some((service) => isExclusiveService(service, stack)) ||
    hasFixedName(config.volumes, config.name) ||
    hasFixedName(config.networks, config.name)
  );
}

/** Removes what the project made, even if its worktree has gone or its file no longer parses. */
export async function removeStack(stack: Stack): Promise<void> {
  const config = await readConfig(stack);
  const file = config ? ['--file', stack.composeFile] : [];
  // A volume with a fixed name is shared with the user's own stack, and may be their development database.
  const volumes = config && !hasFixedName(config.volumes, config.name) ? ['--volumes'] : [];
  const down = ['down', '--remove-orphans', '--rmi', 'local', '--timeout', String(CONTAINER_GRACE_SECONDS)];
  const result = await compose(config ? stack : { ...stack, cwd: '/' }, [...file, ...down, ...volumes]);
  if (!result.ok) {
    const reason = result.stderr.trim().slice(-ERROR_TAIL_CHARS);
    throw new Error(`Could not remove the Compose project ${stack.project}: ${reason}`);
  }
}

function isExclusiveService(service: Service, { env, project }: Stack): boolean {
  const isFixed = (name: string | undefined): boolean => name !== undefined && !name.includes(project);
  const ownPorts = ['', '0', env.PORT];
  return (
    isFixed(service.container_name) ||
    // Two builds under one tag would race, and one ticket's screenshot could show the other's code.
    (service.build !== undefined && isFixed(service.image)) ||
    service.network_mode === 'host' ||
    (service.ports ?? []).some(({ published = '' }) => !ownPorts.includes(String(published)))
  );
}

function hasFixedName(resources: Record<string, Resource> | undefined, project: string): boolean {
  return Object.values(resources ?? {}).some(({ name, external }) => !external && !name?.startsWith(`${project}_`));
}

async function readConfig(stack: Stack): Promise<Config | undefined> {
  if (!existsSync(stack.cwd)) return undefined;
  const result = await compose(stack, ['--file', stack.composeFile, 'config', '--format', 'json']);
  return result.ok ? JSON.parse(result.stdout) : undefined;
}

function compose({ cwd, env, project }: Stack, args: string[]): Promise<RunResult> {
  return run(['docker', 'compose', '--project-name', project, ...args], { cwd, env, timeoutMs: COMMAND_TIMEOUT_MS });
}
