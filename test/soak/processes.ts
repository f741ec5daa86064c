import { execa } from 'execa';
import type { Stage } from '../../demo/stage.ts';
import { tagPrefix } from '../../lib/config/layout.ts';
import { taggedProcesses } from '../../lib/machine/tagged.ts';

export interface Seen {
  pid: number;
  command: string;
  /** It carries the tag of one of this stage's jobs, so it is ours to kill. */
  isTagged: boolean;
}

/** The stage, and any machines that work for it. */
export type Sites = Pick<Stage, 'stateDir' | 'envFile'>[];

export async function listProcesses(sites: Sites): Promise<Seen[]> {
  const found = await Promise.all(sites.map(({ stateDir }) => taggedProcesses(tagPrefix(stateDir))));
  const tagged = new Set(found.flat().map(({ pid }) => pid));
  const { stdout } = await execa('ps', ['-A', '-ww', '-o', 'pid=,args='], { lines: true });
  return stdout.map((line) => {
    const pid = Number.parseInt(line, 10);
    return { pid, command: line.replace(/^\s*\d+ /, ''), isTagged: tagged.has(pid) };
  });
}

/** Also by what a command names, in case it lost its tag: the gate and the strays name the .env, the CLI a temp file. */
export async function leakedProcesses(stage: Stage, sites: Sites): Promise<string[]> {
  const signs = [...sites.map(({ envFile }) => envFile), `${stage.dir}/tmp/`];
  return (await listProcesses(sites))
    .filter(({ isTagged, command }) => isTagged || signs.some((sign) => command.includes(sign)))
    .map(({ pid, command }) => `${pid} ${command.slice(0, 100)}`);
}
