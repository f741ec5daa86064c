import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { AppError, mustRunAlone, withApp } from '../../lib/screenshots/app.ts';
import { removeStack } from '../../lib/screenshots/compose.ts';
import { scratch } from '../support/scratch.ts';
import { appOptions, server } from './app-options.ts';

const hasCompose = spawnSync('docker-compose', ['version']).status === 0;
if (!hasCompose) {
  if (process.env.CI === 'true') throw new Error('docker-compose is not on PATH, and CI must not skip its tests');
  console.warn('docker-compose is not on PATH: the Compose tests are skipped.');
}

const PROJECT = 'compose --project-name lo-eng-1';
const DOWN = 'down --remove-orphans --rmi local --timeout 3';
const web = (fields: string, rest = '') => `services: { web: { image: shop, ${fields} } }\n${rest}`;
const OWN_PORT = 'ports: ["$PORT:80"]';

/** A project whose `docker` records its calls, leaves `config` to the real Compose, and needs no engine. */
async function stack(file: string, { up = server('response.end("up")'), down = 'true' } = {}) {
  const bin = scratch();
  const script = `#!/bin/sh
shift
case " $* " in *" config "*) exec docker-compose "$@" ;; esac
echo "compose $*" >> '${bin}/calls'
case " $* " in *" up "*) exec ${up} ;; *) ${down} ;; esac`;
  writeFileSync(join(bin, 'docker'), script, { mode: 0o755 });
  const options = await appOptions({ composeFile: 'stack.yaml', env: { PATH: `${bin}:${process.env.PATH}` } });
  writeFileSync(join(options.cwd, 'stack.yaml'), file);
  const calls = () => readFileSync(join(bin, 'calls'), 'utf8').trim().split('\n');
  return { options: { ...options, composeFile: 'stack.yaml' }, calls };
}

describe.skipIf(!hasCompose)('a Compose stack', () => {
  it('is started and removed under its own project name, with arguments that Compose accepts', async () => {
    const { options, calls } = await stack(web(`${OWN_PORT}, volumes: ["data:/data"]`, 'volumes: { data: {} }'));
    expect(await withApp(options, async (url) => (await fetch(url)).text())).toBe('up');
    expect(calls()).toEqual([
      `${PROJECT} --file stack.yaml up --build`,
      `${PROJECT} --file stack.yaml ${DOWN} --volumes`,
    ]);
    // Compose rejects an unknown flag before it prints its help, and asks no engine for either.
    for (const call of calls()) execFileSync('docker-compose', [...call.split(' ').slice(1), '--help']);
  });

  it('is removed after a failed start, whose reason is the one reported', async () => {
    const { options, calls } = await stack(web(OWN_PORT), { up: 'sh -c "echo no such image; exit 1"', down: 'false' });
    const error = await withApp(options, async () => {}).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(AppError);
    expect(error.log).toBe('no such image');
    expect(calls().at(-1)).toContain(DOWN);
  });

  it("keeps a volume that it shares with the user's own stack", async () => {
    const { options, calls } = await stack(web('volumes: ["data:/data"]', 'volumes: { data: { name: shop-db } }'));
    await removeStack(options);
    expect(calls()).toEqual([`${PROJECT} --file stack.yaml ${DOWN}`]);
  });

  it('is removed by name when its worktree is gone', async () => {
    const { options, calls } = await stack(web(OWN_PORT));
    rmSync(options.cwd, { recursive: true });
    await removeStack(options);
    expect(calls()).toEqual([`${PROJECT} ${DOWN}`]);
  });

  it('says so when it cannot be removed', async () => {
    const { options } = await stack(web(OWN_PORT), { down: 'echo the engine is off >&2; exit 1' });
    await expect(removeStack(options)).rejects.toThrow(
      'Could not remove the Compose project lo-eng-1: the engine is off',
    );
  });

  it.each([
    [
      'its own and random ports',
      false,
      web('ports: ["$PORT:80", "5432"], volumes: ["data:/d"]', 'volumes: { data: {} }'),
    ],
    ['a fixed port', true, web('ports: ["$PORT:80", "5432:5432"]')],
    ['a fixed container name', true, web('container_name: shop')],
    ['a build under a fixed tag', true, web('build: .')],
    ["the host's network", true, web('network_mode: host')],
    ['a fixed volume name', true, web('volumes: ["data:/d"]', 'volumes: { data: { name: shop-db } }')],
    ['a broken file', true, 'services: ['],
  ])('with %s must run alone: %s', async (_, expected, file) => {
    expect(await mustRunAlone((await stack(file)).options)).toBe(expected);
  });
});
