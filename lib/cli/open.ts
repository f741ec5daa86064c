import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { withoutCredentials } from '../config/inheritance.ts';
import { layoutOf } from '../config/layout.ts';
import { withDeadline } from '../machine/retry.ts';
import { runDetached } from '../machine/supervise.ts';
import { print } from '../machine/terminal.ts';
import { liveView } from '../store/facts.ts';
import { liveHolder } from '../store/locks.ts';
import { Store } from '../store/store.ts';
import { linkWith, newToken, savedToken, webToken } from '../web/token.ts';
import { type Common, configure, report } from './command.ts';

/** An opener that is still running after this has become the browser. */
const OPENER_MS = 3_000;

export async function open(options: Common & { print?: boolean; newToken?: boolean }): Promise<void> {
  const { stateDir } = configure(options);
  const store = Store.peek(stateDir);
  if (!liveHolder(store, 'gate'))
    throw new Error('The live view needs the gate, which is not running. Start it with `start`');
  const view = liveView.read(store);
  if (!view) throw new Error('The gate was started with LO_WEB_PORT=off. Give it a port, then `stop` and `start`');
  if ('problem' in view) throw new Error(`${view.problem} Then \`stop\` and \`start\`.`);

  if (options.newToken) savedToken.write(store, newToken());
  const token = webToken(store);
  const link = linkWith(token, view.url);
  if (options.print || options.json) return report(options, { url: view.url, token, link }, link);
  // Every user of the machine can read a command line, so the browser is given a private file that leads on.
  const file = layoutOf(stateDir).opener;
  writeFileSync(file, `<!doctype html><meta http-equiv="refresh" content="0;url=${link}">\n`, { mode: 0o600 });
  print(
    (await openInBrowser(file))
      ? `Opened ${view.url}. If no page shows, \`open --print\` prints a link to paste.`
      : `No browser could be started. Open this link, and keep it to yourself:\n${link}`,
  );
}

function openInBrowser(file: string): Promise<boolean> {
  const opener = process.platform === 'darwin' ? 'open' : 'xdg-open';
  const opened = runDetached([opener, file], { env: withoutCredentials(process.env) }).then(({ code }) => code === 0);
  return withDeadline(OPENER_MS, (deadline) => Promise.race([opened, once(deadline, 'abort').then(() => true)]));
}
