import { readdirSync, readFileSync } from 'node:fs';
import { run, runSync } from './run.ts';

export interface RunningProcess {
  pid: number;
  started: string;
  parent: number;
  rssBytes: number;
  /** The value of the environment variable passed to `list`, if the process has it and we may read it. */
  value: string | undefined;
}

/** The operating system's list of processes. Zombies are left out, because they have ended. */
interface ProcessTable {
  /** The start time, which tells apart processes that had the same pid, even across reboots. */
  started(pid: number): string | undefined;
  list(variable: string): Promise<RunningProcess[]>;
}

/** The process has ended, or is another user's. Other errors are thrown, so that it is not mistaken for dead. */
const GONE_OR_FOREIGN = ['ENOENT', 'ESRCH', 'EACCES', 'EPERM'];

/** Positions in /proc/PID/stat, counted from the field after the program's name. See proc(5). */
const STAT = { state: 0, parent: 1, startTicks: 19 };

let bootId: string | undefined;

const linuxProcesses: ProcessTable = {
  started: (pid) => readStat(pid)?.started,
  list: async (variable) =>
    readdirSync('/proc')
      .filter((name) => /^\d+$/.test(name))
      .flatMap((name) => readProcess(Number(name), variable) ?? []),
};

function readProcess(pid: number, variable: string): RunningProcess | undefined {
  const stat = readStat(pid);
  if (!stat) return undefined;
  const rssKb = /^VmRSS:\s+(\d+)/m.exec(read(`${pid}/status`))?.[1] ?? 0;
  const entry = read(`${pid}/environ`)
    .split('\0')
    .find((candidate) => candidate.startsWith(`${variable}=`));
  return { pid, ...stat, rssBytes: Number(rssKb) * 1024, value: entry?.slice(variable.length + 1) };
}

function readStat(pid: number): { started: string; parent: number } | undefined {
  const stat = read(`${pid}/stat`);
  // The program's name comes in brackets, and may itself hold spaces and brackets.
  const fields = stat.slice(stat.lastIndexOf(') ') + 2).split(' ');
  if (stat === '' || fields[STAT.state] === 'Z' || fields[STAT.state] === 'X') return undefined;
  bootId ??= read('sys/kernel/random/boot_id').trim();
  return { started: `${bootId}:${fields[STAT.startTicks]}`, parent: Number(fields[STAT.parent]) };
}

function read(path: string): string {
  try {
    return readFileSync(`/proc/${path}`, 'utf8');
  } catch (error) {
    if (GONE_OR_FOREIGN.includes((error as NodeJS.ErrnoException).code ?? '')) return '';
    throw error;
  }
}

const COLUMNS = 'pid=,ppid=,rss=,stat=,lstart=,command=';
const ROW = /^ *(\d+) +(\d+) +(\d+) +(\S+) +(\w+ +\w+ +\d+ [\d:]+ \d+) *(.*)$/gm;

/** Start times are compared as text, so a change of language or time zone would make every worker look dead. */
const PS_ENV = { LC_ALL: 'C', TZ: 'UTC' };

interface Row extends Omit<RunningProcess, 'value'> {
  command: string;
}

const macProcesses: ProcessTable = {
  started(pid) {
    const ps = runSync(['/bin/ps', '-o', COLUMNS, '-p', String(pid)], { env: PS_ENV });
    // It exits with 1 if there is no such process. Any other failure must not be mistaken for that.
    if (!ps.ok && ps.exitCode !== 1) throw new Error(`ps failed: ${ps.stderr}`);
    return parseRows(ps.stdout)[0]?.started;
  },

  async list(variable) {
    return parseProcesses({ plain: await listAll(), withEnvironment: await listAll('-E') }, variable);
  },
};

async function listAll(...flags: string[]): Promise<string> {
  const { ok, stdout, stderr } = await run(['/bin/ps', '-axww', ...flags, '-o', COLUMNS], { env: PS_ENV });
  if (!ok) throw new Error(`ps failed: ${stderr}`);
  return stdout;
}

/**
 * `ps -E` appends the environment to the arguments with nothing between them. The plain listing tells where the
 * arguments end, so that a person's `grep NAME=value` is not taken for a process that has the variable.
 */
export function parseProcesses(ps: { plain: string; withEnvironment: string }, variable: string): RunningProcess[] {
  const commands = new Map(parseRows(ps.plain).map((row) => [row.pid, row.command]));
  return parseRows(ps.withEnvironment).map(({ command: full, ...row }) => {
    const command = commands.get(row.pid);
    const environment = command !== undefined && full.startsWith(command) ? full.slice(command.length) : '';
    const entry = environment.split(' ').find((candidate) => candidate.startsWith(`${variable}=`));
    return { ...row, value: entry?.slice(variable.length + 1) };
  });
}

function parseRows(output: string): Row[] {
  return [...output.matchAll(ROW)].flatMap(([, pid, parent, rssKb, state = '', started = '', command = '']) =>
    state.startsWith('Z')
      ? []
      : { pid: Number(pid), parent: Number(parent), rssBytes: Number(rssKb) * 1024, started, command: command.trim() },
  );
}

export const processTable: ProcessTable = process.platform === 'darwin' ? macProcesses : linuxProcesses;
