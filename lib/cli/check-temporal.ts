import type { Config } from '../config/config.ts';
import { messageOf } from '../domain/errors.ts';
import { type CheckResult, warn } from '../machine/terminal.ts';
import { installSdk } from '../runners/temporal/sdk.ts';
import { connectionOptions, Server } from '../runners/temporal/server.ts';

/** Installs Temporal's packages if they are missing, and asks the server for the namespace. */
export async function checkTemporal(config: Config): Promise<CheckResult> {
  const check = 'Temporal';
  const server = new Server(config);
  const { namespace } = server;
  let isEncrypted: boolean;
  try {
    await installSdk(() => warn("Installing Temporal's packages, about 280 MB…"));
    isEncrypted = connectionOptions(config).tls !== undefined;
  } catch (error) {
    return { check, verdict: 'failed', text: messageOf(error) };
  }
  try {
    await server.call(({ workflowService }) => workflowService.describeNamespace({ namespace }));
  } catch (error) {
    const text = server.describeFailure(error).replace(/^Temporal: /, '');
    const isSilent = text.startsWith('no answer');
    const cure = isSilent
      ? '. Check LO_TEMPORAL_ADDRESS and the TLS settings, or start a server: `temporal server start-dev --db-filename temporal.db`'
      : '';
    return { check, verdict: 'failed', text: text + cure, mayPass: isSilent && !config.isWorker };
  }
  const how = isEncrypted ? 'over TLS' : 'without TLS or authentication, so whoever can reach it can send jobs';
  return { check, verdict: 'ok', text: `${config.settings.LO_TEMPORAL_ADDRESS}, namespace ${namespace}, ${how}` };
}
