import { homedir } from 'node:os';
import { join } from 'node:path';
import { RESTART_SECONDS, type Service, STOP_SECONDS, type Unit } from './unit.ts';

/** systemd replaces `%h` and its like in every value. */
const literal = (text: string): string => text.replaceAll('%', '%%');
/** systemd's quoted strings use C escapes, which include those of JSON. */
const word = (text: string): string => literal(JSON.stringify(text));

export function systemdService({ name, description, command, cwd, env }: Unit): Service {
  const unit = `${name}.service`;
  const text = `[Unit]
Description=${literal(description)}

[Service]
ExecStart=${command.map((part) => word(part).replaceAll('$', () => '$$')).join(' ')}
WorkingDirectory=${literal(cwd)}
${Object.entries(env)
  .map(([variable, value]) => `Environment=${word(`${variable}=${value}`)}`)
  .join('\n')}
Restart=on-failure
RestartSec=${RESTART_SECONDS}
TimeoutStopSec=${STOP_SECONDS}
# Workers outlive the gate, and one that runs out of memory does not take the gate with it.
KillMode=process
OOMPolicy=continue

[Install]
WantedBy=default.target
`;
  return {
    file: join(env.XDG_CONFIG_HOME ?? join(homedir(), '.config'), 'systemd', 'user', unit),
    text,
    load: [
      ['systemctl', '--user', 'daemon-reload'],
      ['systemctl', '--user', 'enable', '--now', unit],
    ],
    unload: ['systemctl', '--user', 'disable', '--now', unit],
    advice: `It runs while you are logged in. After \`loginctl enable-linger\` it runs from boot.
If it does not start, \`journalctl --user --unit ${unit}\` says why.`,
  };
}
