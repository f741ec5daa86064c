import { homedir, userInfo } from 'node:os';
import { join } from 'node:path';
import { RESTART_SECONDS, type Service, STOP_SECONDS, type Unit } from './unit.ts';

type Value = string | number | boolean | Value[] | { [key: string]: Value };

export function launchdService({ name, command, cwd, env }: Unit): Service {
  const file = join(homedir(), 'Library', 'LaunchAgents', `${name}.plist`);
  const errors = join(homedir(), 'Library', 'Logs', `${name}.log`);
  // The GUI session, where the keychain with the Claude and gh logins is unlocked.
  const domain = `gui/${userInfo().uid}`;
  const job = {
    Label: name,
    ProgramArguments: command,
    WorkingDirectory: cwd,
    EnvironmentVariables: env,
    RunAtLoad: true,
    KeepAlive: { SuccessfulExit: false },
    ThrottleInterval: RESTART_SECONDS,
    ExitTimeOut: STOP_SECONDS,
    // Workers outlive the gate.
    AbandonProcessGroup: true,
    // Otherwise launchd throttles the agents' builds and tests.
    ProcessType: 'Interactive',
    StandardErrorPath: errors,
  };
  const text = `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
${plist(job).join('\n')}
</plist>
`;
  return {
    file,
    text,
    load: [['launchctl', 'bootstrap', domain, file]],
    unload: ['launchctl', 'bootout', `${domain}/${name}`],
    advice: `It starts whenever you log in. If it does not, ${errors} says why.`,
  };
}

function plist(value: Value): string[] {
  if (typeof value === 'string') return [`<string>${escaped(value)}</string>`];
  if (typeof value === 'number') return [`<integer>${value}</integer>`];
  if (typeof value === 'boolean') return [`<${value}/>`];
  const [tag, inner] = Array.isArray(value)
    ? ['array', value.flatMap(plist)]
    : ['dict', Object.entries(value).flatMap(([key, part]) => [`<key>${escaped(key)}</key>`, ...plist(part)])];
  return [`<${tag}>`, ...inner.map((line) => `  ${line}`), `</${tag}>`];
}

function escaped(text: string): string {
  return text.replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`);
}
