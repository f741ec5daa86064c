import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { layoutOf } from '../config/layout.ts';
import { messageOf } from '../domain/errors.ts';
import { freePort } from '../machine/ports.ts';
import { Worktree } from '../workspace/worktree.ts';
import { HOME_VIEW, shoot } from './camera.ts';
import { withContext } from './context.ts';
import { keepPicture } from './pictures.ts';
import type { Services } from './services.ts';
import { cloneOf, prepare } from './workplace.ts';

/** Sets up the base, starts the app and takes one picture, as a screenshot job would. Gives the picture's path. */
export async function trialShot(services: Services): Promise<string> {
  const interrupted = new AbortController();
  process.once('SIGINT', () => interrupted.abort());
  const own = { id: randomBytes(6).toString('hex'), port: await freePort([]), signal: interrupted.signal, tell() {} };
  return withContext(services, own, async (context) => {
    const worktree = new Worktree(join(context.tempDir, 'app'), cloneOf(services));
    await worktree.open(services.identity.repository.base);
    await prepare(context, worktree);
    const [shot] = await shoot(context, worktree.dir, [HOME_VIEW]);
    if (!shot?.ok)
      throw new Error([`The first page is no evidence: ${shot?.problem}`, ...(shot?.consoleErrors ?? [])].join('\n'));
    return join(layoutOf(services.config.stateDir).pictures, keepPicture(context, shot.png, HOME_VIEW.caption));
  }).catch((error) => {
    throw new Error(`${messageOf(error)}\nCheck LO_SETUP_COMMAND, LO_COPY_FILES, LO_APP_COMMAND and LO_APP_URL`);
  });
}
