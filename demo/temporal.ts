import { connect } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa, type ResultPromise } from 'execa';
import { freePort } from '../lib/machine/ports.ts';
import { runSync } from '../lib/machine/run.ts';

export const HOW_TO_GET_TEMPORAL =
  'Install the `temporal` command: `brew install temporal`, `conda install -c conda-forge temporalio-cli`, or see https://docs.temporal.io/cli';

const START_TIMEOUT_MS = 60_000;
const POLL_MS = 100;

export const hasTemporal = (): boolean => runSync(['temporal', '--version']).ok;

/** Temporal's own development server, on loopback. It keeps its workflows in a file, so it can be killed and started again. */
export class TemporalServer {
  readonly address: string;
  readonly #dir: string;
  readonly #port: number;
  #process: ResultPromise | undefined;

  private constructor(dir: string, port: number) {
    this.#dir = dir;
    this.#port = port;
    this.address = `127.0.0.1:${port}`;
  }

  static async open(dir: string): Promise<TemporalServer> {
    const server = new TemporalServer(dir, await freePort([]));
    await server.start();
    return server;
  }

  async start(): Promise<void> {
    const args = ['--headless', '--ip', '127.0.0.1', '--port', String(this.#port), '--log-level', 'error'];
    const server = execa(
      'temporal',
      ['server', 'start-dev', ...args, '--db-filename', join(this.#dir, 'temporal.db')],
      {
        env: { PATH: process.env.PATH, HOME: this.#dir, TEMPORAL_VERSION_CHECK_DISABLED: '1' },
        ...{ extendEnv: false, reject: false, stdin: 'ignore', stdout: 'ignore' },
        // Ctrl-C must not end it before the gate and the workers.
        detached: true,
      },
    );
    this.#process = server;
    const kill = (): void => void server.kill('SIGKILL');
    process.once('exit', kill);
    void server.then(() => process.off('exit', kill));
    for (const deadline = Date.now() + START_TIMEOUT_MS; !(await this.#isUp()); await sleep(POLL_MS)) {
      if (server.exitCode === null && Date.now() < deadline) continue;
      kill();
      throw new Error(`Temporal's server did not start: ${(await server).stderr}`);
    }
  }

  async kill(): Promise<void> {
    this.#process?.kill('SIGKILL');
    await this.#process;
  }

  /** Runs Temporal's CLI against this server. */
  async cli(...args: string[]): Promise<string> {
    const env = { PATH: process.env.PATH, HOME: this.#dir };
    return (await execa('temporal', [...args, '--address', this.address], { env, extendEnv: false })).stdout;
  }

  /** The port opens a moment before the namespace can be used. */
  async #isUp(): Promise<boolean> {
    const isOpen = await new Promise<boolean>((resolve) => {
      const socket = connect(this.#port, '127.0.0.1', () => resolve(Boolean(socket.destroy())));
      socket.on('error', () => resolve(false));
    });
    return isOpen && this.cli('workflow', 'count').then(Boolean, () => false);
  }
}
