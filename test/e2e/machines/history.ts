import type { TemporalServer } from '../../../demo/temporal.ts';
import { Keys } from '../../../lib/runners/temporal/encryption.ts';

/** Every event of every workflow, as Temporal's own CLI shows it, with its payloads decoded. */
export async function wholeHistory(server: TemporalServer) {
  const listed = JSON.parse(await server.cli('workflow', 'list', '--output', 'json'));
  const texts: string[] = [];
  for (const { execution } of listed) {
    const which = ['--workflow-id', execution.workflowId, '--run-id', execution.runId, '--output', 'json'];
    // Only the description has the last heartbeat.
    for (const command of ['show', 'describe']) texts.push(await server.cli('workflow', command, ...which));
  }
  const decode = (key: string, value: unknown) =>
    key === 'data' && typeof value === 'string' ? Buffer.from(value, 'base64').toString() : value;
  return texts.map((text) => JSON.stringify(JSON.parse(text, decode)));
}

/** What is encrypted in a history, as the gate reads it. */
export function decrypted(history: string, gateStateDir: string, machineStateDirs: string[]) {
  const keys = new Keys(gateStateDir);
  const others = machineStateDirs.map((dir) => new Keys(dir).publicKey);
  return (history.match(/[\w+/=]{64,}/g) ?? []).flatMap((text) =>
    others.flatMap((other) => {
      try {
        return JSON.stringify(keys.decrypt(other, text));
      } catch {
        return [];
      }
    }),
  );
}
