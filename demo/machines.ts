// Machines that work for a stage's gate. They run here, but share no folder with it or with each other.
import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { withValues } from '../lib/config/env-file.ts';
import { layoutOf } from '../lib/config/layout.ts';
import { type Command, detachedCommand } from './command.ts';
import type { Stage } from './stage.ts';
import { TemporalServer } from './temporal.ts';

type Settings = Record<string, string>;

export class Machine {
  readonly name: string;
  readonly dir: string;
  readonly envFile: string;
  readonly stateDir: string;
  readonly shell: Stage['shell'];
  /** Its `worker` command, since it was last started. */
  process: Command | undefined;

  /** Its settings are a copy of the stage's as they are now, with `settings` laid over them. */
  constructor(stage: Stage, name: string, settings: Settings) {
    this.name = name;
    this.dir = join(stage.dir, 'machines', name);
    this.envFile = join(this.dir, '.env');
    this.stateDir = layoutOf(join(this.dir, 'state')).worker;
    const home = join(this.dir, 'home');
    mkdirSync(home, { recursive: true });
    if (existsSync(join(stage.dir, 'repos')))
      cpSync(join(stage.dir, 'repos'), join(this.dir, 'repos'), { recursive: true });
    const text = readFileSync(stage.envFile, 'utf8');
    // With the user's own Claude login, there is only one home to find it in.
    const isScripted = text.includes('CLAUDE_CONFIG_DIR=');
    this.shell = isScripted ? { ...stage.shell, HOME: home } : stage.shell;
    const own = {
      ...{ LO_MACHINE_NAME: name, LO_STATE_DIR: join(this.dir, 'state') },
      ...(isScripted && { CLAUDE_CONFIG_DIR: join(home, '.claude') }),
    };
    writeFileSync(this.envFile, withValues(text, { ...own, ...settings }), { mode: 0o600 });
  }

  /** Returns when it has joined. */
  async start(): Promise<void> {
    const worker = detachedCommand(this, 'worker');
    this.process = worker;
    await new Promise<void>((resolve, reject) => {
      createInterface({ input: worker.stdout }).on('line', (line) => line.includes(' joined as ') && resolve());
      void worker.then(({ stdout, stderr }) => reject(new Error(`${this.name} did not join:\n${stdout}\n${stderr}`)));
    });
  }

  async end(signal: NodeJS.Signals = 'SIGTERM'): Promise<void> {
    // By its id, since execa would follow a SIGTERM with a SIGKILL.
    const { pid, exitCode, signalCode } = this.process ?? {};
    if (pid && exitCode === null && !signalCode) process.kill(pid, signal);
    await this.process;
  }
}

export class Cluster {
  readonly server: TemporalServer;
  readonly machines: Machine[] = [];
  readonly #stage: Stage;

  private constructor(stage: Stage, server: TemporalServer) {
    this.#stage = stage;
    this.server = server;
  }

  /** Starts a server, and points the stage at it. */
  static async open(stage: Stage): Promise<Cluster> {
    const server = await TemporalServer.open(stage.dir);
    stage.configure({ LO_TEMPORAL_ADDRESS: server.address });
    return new Cluster(stage, server);
  }

  /** It is not started. */
  add(settings: Settings = {}): Machine {
    const machine = new Machine(this.#stage, `worker-${this.machines.length + 1}`, settings);
    this.machines.push(machine);
    return machine;
  }

  async join(count: number, settings?: Settings): Promise<Machine[]> {
    const added = Array.from({ length: count }, () => this.add(settings));
    await Promise.all(added.map((machine) => machine.start()));
    return added;
  }

  async close(signal?: NodeJS.Signals): Promise<void> {
    await Promise.all(this.machines.map((machine) => machine.end(signal)));
    await this.server.kill();
  }
}
