// What `doctor` says of a GitHub App that can start. One that lacks a necessary permission does not get this far.
import { statSync } from 'node:fs';
import { messageOf } from '../domain/errors.ts';
import { missingPermissions } from '../github/permissions.ts';
import type { Services } from '../loop/services.ts';
import type { CheckResult } from '../machine/terminal.ts';

const result = (verdict: CheckResult['verdict'], text: string): CheckResult => ({ check: 'GitHub App', verdict, text });

export async function checkGitHubApp(services: Services): Promise<CheckResult[]> {
  const { installation, repository, committer } = services.identity;
  const { LO_GITHUB_APP_KEY_FILE: keyFile } = services.config.settings;
  if (!installation || !keyFile) return [];
  const former = repository.formerLogins?.join(' and ');
  const warnings = [
    ...missingPermissions(installation).map(({ text }) => text),
    ...(statSync(keyFile).mode & 0o077 ? [`other users can read its key. Run \`chmod 600 "${keyFile}"\``] : []),
    ...(await leftBehind(services)),
  ];
  return [
    result(
      'ok',
      `commits are by ${committer.name} <${committer.email}>${former ? `; it still manages the pull requests of ${former}` : ''}`,
    ),
    ...warnings.map((text) => result('warning', text)),
  ];
}

/** They may as well be those of a teammate's orchestrator, so only the user can say. */
async function leftBehind({ github }: Services): Promise<string[]> {
  try {
    const pulls = await github.readPullsOfOtherLogins();
    return [...new Set(pulls.map(({ login }) => login))].map((login) => {
      const numbers = pulls.flatMap((pull) => (pull.login === login ? [`#${pull.number}`] : [])).join(', ');
      return `an orchestrator opened ${numbers} as ${login}, so they are ignored. If that login was used by this install, add ${login} to LO_GITHUB_FORMER_LOGINS`;
    });
  } catch (error) {
    return [`could not look for pull requests opened before the switch to the App. ${messageOf(error)}`];
  }
}
