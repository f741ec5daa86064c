import { harmless } from '../config/inheritance.ts';
import { redactAll } from '../config/secrets.ts';
import { runScript } from '../machine/run.ts';
import type { Alert } from '../plan/actions.ts';
import { oneLine } from '../text/format.ts';
import type { Services } from './services.ts';

/** The gate waits for it. */
const TIMEOUT_MS = 30_000;

/** Sends one JSON event to the operator's command, on its standard input. */
export async function notify({ config, redact }: Services, alert: Alert): Promise<void> {
  const event = { ...redactAll(alert, redact), repo: alert.repo ?? config.repo, at: new Date().toISOString() };
  const { DBUS_SESSION_BUS_ADDRESS, XDG_RUNTIME_DIR } = process.env;
  const { exitCode, timedOut, stderr } = await runScript(config.settings.LO_NOTIFY_COMMAND ?? '', {
    input: `${JSON.stringify(event)}\n`,
    cwd: config.envFile ? config.home : '/',
    env: { ...harmless(process.env), DBUS_SESSION_BUS_ADDRESS, XDG_RUNTIME_DIR, ...config.operatorEnv },
    timeoutMs: TIMEOUT_MS,
  });
  if (timedOut) throw new Error(`LO_NOTIFY_COMMAND ran for over ${TIMEOUT_MS / 1000} s`);
  if (exitCode !== 0) throw new Error(`LO_NOTIFY_COMMAND failed (exit code ${exitCode}): ${oneLine(stderr)}`);
}
