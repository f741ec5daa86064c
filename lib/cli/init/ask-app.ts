import { locate } from '../../config/checkout.ts';
import { checkCommandIn } from '../../proof/check-command.ts';
import { commandsIn } from '../../workspace/detect-commands.ts';
import type { Interview } from './interview.ts';

/** Asks how to install a worktree, how to check it, and how to start its app. */
export async function askApp(interview: Interview): Promise<void> {
  const settings = interview.settings();
  const checkout = settings.LO_REPO && (locate(settings).checkout ?? settings.LO_REPO);
  const found = checkout ? commandsIn(checkout) : {};
  await interview.text(
    'LO_SETUP_COMMAND',
    'Which command installs dependencies in a new worktree? (off for none)',
    found.setUp,
  );
  await askCheck(interview, (checkout && checkCommandIn(checkout)) ?? '');
  await interview.untilValid(async () => {
    const question = 'Which command starts the app on $PORT, for screenshots? (empty for no app, or for Compose)';
    const isCompose = interview.known('LO_APP_COMPOSE');
    const command = isCompose ? '' : await interview.text('LO_APP_COMMAND', question, found.app);
    if (!command && (isCompose || found.compose)) {
      await interview.text('LO_APP_COMPOSE', 'Which Compose file starts the app? (empty for none)', found.compose);
    }
    if (command || interview.known('LO_APP_COMPOSE')) {
      await interview.text('LO_APP_URL', 'At which URL does the app run?', settings.LO_APP_URL);
    }
    interview.settings();
  });
}

/** An inferred command is not saved, so that it follows the base, and an .env that lacks it needs no change. */
async function askCheck(interview: Interview, inferred: string): Promise<void> {
  const wasGiven = interview.known('LO_CHECK_COMMAND');
  const answer = await interview.text(
    'LO_CHECK_COMMAND',
    'Which command must pass before each push? (off for none)',
    inferred,
  );
  if (!wasGiven && answer === inferred) interview.answer('LO_CHECK_COMMAND', '');
}
