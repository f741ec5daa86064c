import type { Settings } from '../../config/settings.ts';
import { setUpCommand } from '../../workspace/set-up.ts';
import type { Worktree } from '../../workspace/worktree.ts';
import type { JobContext } from './context.ts';
import { block } from './prompts.ts';

/** How the orchestrator sets up, checks and starts this repository, so that an agent can do the same. */
export async function commandsBlock({ config, prover }: JobContext, worktree: Worktree): Promise<string | null> {
  const { settings } = config;
  const setUp = setUpCommand(worktree.dir, settings.LO_SETUP_COMMAND);
  const check = await prover.checkCommand(worktree);
  const copied = settings.LO_COPY_FILES.join(', ');
  const lines = [
    setUp && `Set-up, which the orchestrator runs before you write or review: ${setUp}`,
    copied && `Copied from the operator's checkout, and never to be committed: ${copied}`,
    check
      ? `The check, which must pass in a clean checkout with CI=1: ${check}`
      : 'The orchestrator runs no check here, so find and run the tests yourself.',
    ...appLines(settings),
  ];
  return block('commands', lines.filter(Boolean).join('\n'));
}

function appLines({ LO_APP_COMMAND, LO_APP_COMPOSE, LO_APP_URL, LO_SEED_COMMAND }: Settings): (string | undefined)[] {
  if (!LO_APP_COMMAND && !LO_APP_COMPOSE) {
    return ['The orchestrator does not know how to start an app here, so it can send no request and open no page.'];
  }
  const start = LO_APP_COMMAND
    ? [`Start the app, in the background: ${LO_APP_COMMAND}`]
    : [
        `Before any Compose command: export COMPOSE_FILE=${LO_APP_COMPOSE} COMPOSE_PROJECT_NAME=lo-agent-$PORT`,
        'Start the app: docker compose up --build --detach',
        'Containers outlive your turn, so end with: docker compose down',
      ];
  const isShared = !/\$\{?PORT\b/.test(LO_APP_URL);
  return [
    ...start,
    `It answers at: ${LO_APP_URL}`,
    isShared
      ? 'That port is shared. If it is taken, what answers there is not your code: leave it running.'
      : undefined,
    LO_SEED_COMMAND && `Once it answers, fill it with the data that screenshots are taken with: ${LO_SEED_COMMAND}`,
  ];
}
