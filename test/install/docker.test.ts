import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, it } from 'vitest';
import { packageRoot } from '../../lib/config/package-root.ts';
import { eventually } from '../support/night.ts';
import { CLI, newcomer } from './newcomer.ts';

const read = (name: string) => readFileSync(join(packageRoot, name), 'utf8');
const config = (...flags: string[]) =>
  spawnSync('docker-compose', ['--file', join(packageRoot, 'compose.yaml'), ...flags, 'config', '--format=json']);
const compose = config();
const lacksCompose = compose.error && process.env.CI !== 'true';

it.skipIf(lacksCompose)('Compose publishes the view on loopback only', () => {
  const { ports, volumes } = JSON.parse(compose.stdout.toString()).services.orchestrator;
  expect(ports).toMatchObject([{ host_ip: '127.0.0.1', target: 8787 }]);
  const [, stateDir] = /LO_STATE_DIR=(\S+)/.exec(read('Dockerfile'))!;
  expect(volumes).toContainEqual(expect.objectContaining({ type: 'volume', target: stateDir }));
});

it.skipIf(lacksCompose)('the profile adds a server that is not published, and workers that share no disk', () => {
  expect(Object.keys(JSON.parse(compose.stdout.toString()).services)).toEqual(['orchestrator']);
  const { services } = JSON.parse(config('--profile=machines').stdout.toString());
  expect(services.temporal.ports).toBeUndefined();
  expect(services['worker-1'].command).toEqual(['linear-orchestrator', 'worker']);
  const written = Object.values<any>(services).flatMap(({ volumes }) => volumes.filter((one) => !one.read_only));
  expect(new Set(written.map(({ source }) => source)).size).toBe(written.length);
});

it('the image is built from all that the package holds', () => {
  const included = read('.dockerignore').match(/(?<=^!).*/gm)!;
  const { files } = JSON.parse(read('package.json'));
  expect(files.filter((path: string) => !included.includes(path.split('/')[0]!))).toEqual(['dist']);
});

it("the container's command is healthy while the gate runs, and a stop ends its agents too", async () => {
  const { bin, envFile, inShell, ticket, model } = await newcomer({ lines: () => new Promise(() => {}) });
  const shim = `#!/bin/sh\nexec node '${CLI}' --env '${envFile}' "$@"`;
  writeFileSync(join(bin, 'linear-orchestrator'), shim, { mode: 0o755 });
  const script = (name: string) => execa(join(packageRoot, 'docker', name), inShell);
  ticket('Take all night');

  const container = script('run-gate');
  await eventually(() => model.turns.length > 0);
  expect(await script('check-health')).toMatchObject({ exitCode: 0 });
  container.kill('SIGTERM');
  expect(await container).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('Ended 1 agent') });
  expect(await script('check-health')).toMatchObject({ exitCode: 1, stdout: 'The gate is not running' });
});
