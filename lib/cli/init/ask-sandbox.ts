import { sandboxProblem } from '../../bridge/sandbox.ts';
import { harmless } from '../../config/inheritance.ts';
import type { Interview } from './interview.ts';

/** Offers the sandbox where it works. It is off unless a person says yes, as it cuts set-up off from its registry. */
export async function askSandbox(interview: Interview): Promise<void> {
  if (interview.known('LO_SANDBOX') || (await sandboxProblem(harmless(process.env)))) return;
  const question = 'Run agents, set-up, checks and the app in a sandbox, away from your logins and the network?';
  if (!(await interview.confirm(question, false))) return;
  interview.answer('LO_SANDBOX', '1');
  await interview.untilValid(async () => {
    await interview.text('LO_SANDBOX_DOMAINS', "Which domains may they reach? Set-up needs your package registry's");
    interview.settings();
  });
}
