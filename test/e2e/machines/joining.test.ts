import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { connect, createSecureServer } from 'node:http2';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, onTestFinished, test } from 'vitest';
import { command } from '../../../demo/command.ts';
import { packageRoot } from '../../../lib/config/package-root.ts';
import { readRoster } from '../../../lib/runners/temporal/gate/roster.ts';
import { Store } from '../../../lib/store/store.ts';
import { browser } from '../../support/browser.ts';
import { canTestMachines, clusterFor } from '../../support/cluster.ts';
import { eventually, night } from '../../support/night.ts';
import { scratch } from '../../support/scratch.ts';

const API_KEY = 'key-for-the-shared-server';

/** What stands before a shared server: it wants TLS, a client's certificate and an API key. */
async function guard(address: string) {
  const dir = scratch();
  const [key, cert] = [join(dir, 'key.pem'), join(dir, 'cert.pem')];
  const request = `req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=localhost
    -addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE`;
  execFileSync('openssl', [...request.split(/\s+/), '-keyout', key, '-out', cert], { stdio: 'ignore' });
  const behind = connect(`http://${address}`).on('error', () => {});
  const [ownKey, ownCert] = [readFileSync(key), readFileSync(cert)];
  const server = createSecureServer({ key: ownKey, cert: ownCert, ca: ownCert, requestCert: true });
  server.on('stream', (stream, headers) => {
    stream.on('error', () => {});
    const refusal = { 'content-type': 'application/grpc', 'grpc-status': '16' };
    if (headers.authorization !== `Bearer ${API_KEY}`) return stream.respond(refusal, { endStream: true });
    if (behind.destroyed) return stream.close();
    const onward = behind.request({ ...headers, ':scheme': 'http' }).on('error', () => stream.close());
    stream.on('close', () => onward.close()).pipe(onward);
    onward.on('trailers', (trailers) => stream.once('wantTrailers', () => stream.sendTrailers(trailers)));
    onward.on('response', (response) => {
      if (stream.destroyed) return;
      const isWhole = 'grpc-status' in response;
      stream.respond(response, { endStream: isWhole, waitForTrailers: !isWhole });
      if (!isWhole) onward.pipe(stream);
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    behind.destroy();
  });
  return {
    LO_TEMPORAL_ADDRESS: `localhost:${(server.address() as AddressInfo).port}`,
    ...{ LO_TEMPORAL_CA_FILE: cert, LO_TEMPORAL_CERT_FILE: cert, LO_TEMPORAL_KEY_FILE: key },
  };
}

/** This build, under another version. Returns its CLI. */
function otherRelease() {
  const dir = scratch();
  cpSync(join(packageRoot, 'dist'), join(dir, 'dist'), { recursive: true });
  for (const name of ['node_modules', 'lib', 'prompts', 'agent-skills'])
    symlinkSync(join(packageRoot, name), join(dir, name));
  const manifest = JSON.parse(readFileSync(join(packageRoot, 'package.json'), 'utf8'));
  writeFileSync(join(dir, 'package.json'), JSON.stringify({ ...manifest, version: '99.0.0' }));
  return join(dir, 'dist', 'cli.js');
}

describe.runIf(canTestMachines)('joining', () => {
  test('a shared server is reached over TLS with a key, in its own namespace, and each mistake is named', async () => {
    const stage = await night();
    const cluster = await clusterFor(stage);
    const verdict = async () => {
      const { checks } = JSON.parse((await stage.cli('doctor', '--json')).stdout);
      return checks.find(({ check }) => check === 'Temporal').text;
    };
    stage.configure({
      ...(await guard(cluster.server.address)),
      TEMPORAL_API_KEY: 'wrong',
      LO_TEMPORAL_NAMESPACE: 'team',
    });
    expect(await verdict()).toContain('Check TEMPORAL_API_KEY');
    stage.configure({ TEMPORAL_API_KEY: API_KEY });
    expect(await verdict()).toContain('has no namespace "team"');
    await cluster.server.cli('operator', 'namespace', 'create', '--namespace', 'team');
    expect(await verdict()).toContain('namespace team, over TLS');

    await cluster.join(1);
    const issue = stage.ticket('Write a note');
    await stage.start();
    await stage.ready(issue);
  });

  test.runIf(browser)('a worker whose app does not start joins, and tells the gate', async () => {
    const stage = await night({ settings: { LO_BROWSER: browser } });
    const cluster = await clusterFor(stage);
    await stage.start();
    await cluster.join(1, { LO_APP_COMMAND: 'exit 3' });
    const { repositories } = await eventually(() => readRoster(Store.peek(stage.stateDir)).machines[0]);
    expect(repositories).toMatchObject([{ problem: null, failedTrialScreenshot: true }]);
  });

  test('a worker of another release is refused, and so is a second one with the same name', async () => {
    const stage = await night();
    const cluster = await clusterFor(stage);
    await stage.start();
    const { envFile, shell } = cluster.add();
    const options = { env: shell, extendEnv: false, reject: false };
    const { exitCode, stderr } = await execa(process.execPath, [otherRelease(), '--env', envFile, 'worker'], options);
    expect(exitCode).toBe(1);
    expect(stderr).toMatch(
      /The gate refuses this machine: it runs linear-orchestrator 99\.0\.0.*Install the same release/,
    );
    expect((await stage.cli('status')).stdout).toContain('worker-1: it runs linear-orchestrator 99.0.0');

    const [{ name }] = await cluster.join(1);
    await eventually(() => stage.log().includes(`${name} has joined`));
    const twin = await command(cluster.add({ LO_MACHINE_NAME: name }), 'worker');
    expect([twin.exitCode, twin.stderr]).toEqual([2, expect.stringContaining('its own LO_MACHINE_NAME')]);
  });
});
