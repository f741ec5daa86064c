// Makes and deletes the one kind of branch that is not ours to push to: a lower layer's, after a person deleted it.
import { isNotFound } from './client.ts';
import { type Connection, restRepo } from './connection.ts';

/** False if it is there already. */
export async function restoreBranch(github: Connection, branch: string, commit: string): Promise<boolean> {
  const { git } = github.octokit.rest;
  try {
    await git.getRef({ ...restRepo(github), ref: `heads/${branch}` });
    return false;
  } catch (error) {
    if (!isNotFound(error)) throw error;
  }
  await git.createRef({ ...restRepo(github), ref: `refs/heads/${branch}`, sha: commit });
  return true;
}

export async function deleteBranch(github: Connection, branch: string): Promise<void> {
  await github.octokit.rest.git.deleteRef({ ...restRepo(github), ref: `heads/${branch}` });
}
