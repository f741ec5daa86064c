import { locate } from '../../config/checkout.ts';
import { commandsIn } from '../../workspace/detect-commands.ts';
import type { Interview } from './interview.ts';

/** Asks how to install a worktree, and how to start its app. */
export async function askApp(interview: Interview): Promise<void> {
  const settings = interview.settings();
  const found = settings.LO_REPO ? commandsIn(locate(settings).checkout ?? settings.LO_REPO) : {};
  await interview.text('LO_SETUP_COMMAND', 'What installs a fresh worktree? (off for nothing)', found.setUp);
  await interview.untilValid(async () => {
    const question = 'What starts the app on $PORT, for screenshots? (empty for no app, or for Compose)';
    const isCompose = interview.known('LO_APP_COMPOSE');
    const command = isCompose ? '' : await interview.text('LO_APP_COMMAND', question, found.app);
    if (!command && (isCompose || found.compose)) {
      await interview.text('LO_APP_COMPOSE', 'Which Compose file starts the app? (empty for none)', found.compose);
    }
    if (command || interview.known('LO_APP_COMPOSE')) {
      await interview.text('LO_APP_URL', 'Where does it answer?', settings.LO_APP_URL);
    }
    interview.settings();
  });
}
