import type { BareRepository } from './repository.ts';

/** By path: a file's content, a submodule's commit, or null to delete it. */
export type Files = Record<string, string | { gitlink: string } | null>;

export interface NewCommit {
  ref: string;
  parent: string | undefined;
  files: Files;
  message: string;
  login: string;
}

/** Writes any number of commits with one process, and returns their ids. */
export function writeCommits(repository: BareRepository, commits: NewCommit[]): string[] {
  const input = commits.map((commit, index) => importCommands(commit, `:${index + 1}`)).join('');
  return repository.git(['fast-import', '--quiet', '--force'], { input }).split('\n').filter(Boolean);
}

function importCommands({ ref, parent, files, message, login }: NewCommit, mark: string): string {
  const changes = Object.entries(files).map(([path, content]) => change(JSON.stringify(path), content));
  return [
    `commit ${ref}`,
    `mark ${mark}`,
    `committer ${login} <${login}@example.com> ${Math.floor(Date.now() / 1000)} +0000`,
    data(message),
    ...(parent ? [`from ${parent}`] : []),
    ...changes,
    `\nget-mark ${mark}\n`,
  ].join('\n');
}

function change(path: string, content: Files[string]): string {
  if (content === null) return `D ${path}`;
  return typeof content === 'string'
    ? `M 100644 inline ${path}\n${data(content)}`
    : `M 160000 ${content.gitlink} ${path}`;
}

function data(text: string): string {
  return `data ${Buffer.byteLength(text)}\n${text}`;
}
