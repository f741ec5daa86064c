import { askGit, locate, repositoryOf } from '../../config/checkout.ts';
import { GH_TOKENS } from '../../config/only-in-shell.ts';
import { packageRoot } from '../../config/package-root.ts';
import { connectOctokit } from '../../github/client.ts';
import { type Repository, readBot, readRepository, readUser } from '../../github/connection.ts';
import { personalToken } from '../../github/credential.ts';
import { GH_LOGIN, WANTED_TOKEN } from '../../github/token.ts';
import { keychainAdvice } from '../../machine/macos.ts';
import type { RateLimits } from '../../plan/rate-limits.ts';
import { tokenOfGh } from '../identify.ts';
import { type AppOptions, askGitHubApp, wantsApp } from './ask-github-app.ts';
import { type Interview, unanswered } from './interview.ts';

const originOf = (checkout: string): string | undefined =>
  repositoryOf(askGit(checkout, 'config', 'remote.origin.url') ?? '');

/** Asks for the checkout, its GitHub repository, a token or an App that can read it, and the base branch. */
export async function askRepository(interview: Interview, app: AppOptions, allowances: RateLimits): Promise<void> {
  const { repo, read, base } = await interview.untilValid(async () => {
    const repo = await askCheckout(interview);
    const isApp = wantsApp(interview, app);
    const octokit = isApp
      ? await askGitHubApp(interview, repo, app, allowances)
      : connectOctokit(personalToken(await askToken(interview)), interview.settings().LO_GITHUB_API_URL, 0, allowances);
    const read = (base?: string): Promise<Repository> =>
      readRepository(octokit, repo, base, isApp ? readBot : readUser);
    return { repo, read, base: (await read()).base };
  });
  await interview.untilValid(async () => {
    await interview.text('LO_BASE', `Which branch of ${repo} should pull requests target?`, base);
    await read(interview.settings().LO_BASE);
  });
}

async function askCheckout(interview: Interview): Promise<string> {
  await interview.text('LO_REPO', 'Where is your checkout of the repository to work on?', likelyCheckout(interview));
  const { LO_REPO } = interview.settings();
  const needsName = !LO_REPO || (askGit(LO_REPO, 'rev-parse') !== undefined && !originOf(LO_REPO));
  if (needsName && !(await interview.text('LO_GITHUB_REPO', 'Which repository on GitHub, as owner/name?'))) {
    throw unanswered('LO_GITHUB_REPO', 'Or give --repo a checkout whose origin is on GitHub');
  }
  return locate(interview.settings()).repo;
}

/** The current checkout, unless it is the orchestrator's own or does not match LO_GITHUB_REPO. */
function likelyCheckout(interview: Interview): string | undefined {
  const here = askGit('.', 'rev-parse', '--show-toplevel');
  if (!here || here === packageRoot) return undefined;
  const named = interview.known('LO_GITHUB_REPO')?.toLowerCase();
  return !named || named === originOf(here)?.toLowerCase() ? here : undefined;
}

/** gh's own login is there for every shell, and is not copied into the .env. A token that only this shell has is. */
async function askToken(interview: Interview): Promise<string> {
  let inShell = process.env.GITHUB_TOKEN;
  if (!interview.known('GITHUB_TOKEN') && !inShell) {
    const ofGh = await tokenOfGh(interview.settings().LO_GITHUB_API_URL).catch(() => '');
    if (ofGh && !GH_TOKENS.some((name) => process.env[name]?.trim() === ofGh)) return ofGh;
    inShell = ofGh;
  }
  const token = await interview.secret('GITHUB_TOKEN', `Your GitHub token: ${WANTED_TOKEN}.`, inShell);
  if (!token) throw unanswered('GITHUB_TOKEN', `Or run ${GH_LOGIN} first.${keychainAdvice('GITHUB_TOKEN')}`);
  return token;
}
