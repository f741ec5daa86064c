import type { Conventions } from '../domain/rules.ts';
import { type NewBranch, planBranch } from '../jobs/shared/new-branch.ts';
import type { Services } from '../loop/services.ts';
import type { CheckResult } from '../machine/terminal.ts';
import { ownMessage } from '../plan/messages.ts';
import { check } from './checkup.ts';

/** These would let an agent's commands sign as the user. */
const KEY_VARIABLES = ['SSH_AUTH_SOCK', 'GNUPGHOME'];

/** Plans a made-up ticket's branch as a job would, and says what GitHub would refuse. Nothing is pushed. */
export async function checkRules(services: Services): Promise<CheckResult[]> {
  const { board, repository } = services.identity;
  const label = `${board?.team.key ?? 'TASK'}-0`;
  const wanted = `${board ? repository.login.replace('[bot]', '') : 'task'}/${label}-example`.toLowerCase();
  const { value: planned, ...result } = await check('Rules', () => planBranch(services, wanted, label), describe);
  if (!planned) return [result];
  const failures = planned.problems.map((text): CheckResult => ({ check: 'Rules', verdict: 'failed', text }));
  const warnings = warningsOf(planned.authorship.conventions, services).map(
    (text): CheckResult => ({ check: 'Rules', verdict: 'warning', text }),
  );
  return [...(failures.length > 0 ? failures : [result]), ...warnings];
}

function describe({ name, renamedFor, authorship }: NewBranch): string {
  const { signOff, signatures } = authorship.conventions;
  return [
    `no rule blocks a branch such as ${name}${renamedFor ? ` (renamed, as ${renamedFor})` : ''}`,
    `commit messages look like "${ownMessage('Start work', authorship).split('\n')[0]}"`,
    signOff && `each commit is signed off as ${authorship.committer.email}`,
    signatures && 'each commit is signed. Your key works, and GitHub will verify it at the first push',
  ]
    .filter(Boolean)
    .join('; ');
}

function warningsOf({ signatures, linearHistory }: Conventions, { config }: Services): string[] {
  const handedOver = signatures ? KEY_VARIABLES.filter((name) => config.agentEnv[name]) : [];
  return [
    ...(linearHistory ? ['a rule forbids merge commits on our branches, so a conflict waits for you to rebase'] : []),
    ...handedOver.map((name) => `LO_AGENT_ENV contains ${name}, through which agents can use your signing key`),
  ];
}
