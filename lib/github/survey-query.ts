// The probe's query. What several repositories ask at the same moment, under one credential, goes in one request.
import { baseFingerprints } from './bases.ts';
import { CHECKS_FINGERPRINT } from './checks.ts';
import { accepted, type Octokit, partialGraphql } from './client.ts';
import type { Connection } from './connection.ts';
import type { Actor } from './logins.ts';
import { PAGE_INFO, type Page } from './pages.ts';
import type { ProtectedRef } from './required-checks.ts';
import { type HeadNode, SUBMITTED } from './thread.ts';

/** Mergeability and checks are slow to read, and GitHub gives a query 10 seconds. */
export const WATCHED_PER_REQUEST = 50;
const REPOSITORIES_PER_REQUEST = 20;
/** The first page of closed pull requests, when repositories share a request. Few close between two probes. */
const SHARED_CLOSED_PAGE = 20;

const SUMMARY =
  'id number title updatedAt state isDraft isCrossRepository headRefName baseRefName author { __typename login }';

const WATCH = `... on PullRequest {
  id mergeable isInMergeQueue baseRefName headRefOid headRef { target { oid ... on Commit { ${CHECKS_FINGERPRINT} } } }
  comments(last: 1) { totalCount } reviews(last: 1, ${SUBMITTED}) { totalCount }
}`;

export interface Summary {
  id: string;
  number: number;
  title: string;
  updatedAt: string;
  state: string;
  isCrossRepository: boolean;
  headRefName: string;
  baseRefName: string;
  author: Actor | null;
}

export type BaseRef = ProtectedRef & { target?: { oid: string } };
export type Watch = HeadNode & { id: string; mergeable: string; baseRefName: string };

/** One page of a repository's lists, and the fingerprints of some branches and pull requests. */
export interface Question {
  bases?: string[];
  open?: { after?: string };
  closed?: { after?: string };
  watched: string[];
}

export interface Answer {
  repository: { [base: `base${number}`]: BaseRef | null; open?: Page<Summary>; closed?: Page<Summary> };
  watched: Watch[];
}

interface Asked extends Question {
  github: Connection;
  settle(answer: () => Answer): void;
}

/** The questions that wait for the end of this turn of the event loop. */
const waiting = new WeakMap<Octokit, Asked[]>();

export function ask(github: Connection, question: Question): Promise<Answer> {
  const { octokit } = github;
  if (!waiting.has(octokit)) {
    waiting.set(octokit, []);
    queueMicrotask(() => {
      for (const batch of batchesOf(waiting.get(octokit) ?? [])) void send(octokit, batch);
      waiting.delete(octokit);
    });
  }
  const answered = new Promise<() => Answer>((settle) => waiting.get(octokit)?.push({ ...question, github, settle }));
  return answered.then((answer) => answer());
}

function batchesOf(all: Asked[]): Asked[][] {
  const batches: Asked[][] = [];
  for (const asked of all) {
    const fitting = batches.find(
      (batch) =>
        batch.length < REPOSITORIES_PER_REQUEST &&
        [...batch, asked].flatMap(({ watched }) => watched).length <= WATCHED_PER_REQUEST,
    );
    if (fitting) fitting.push(asked);
    else batches.push([asked]);
  }
  return batches;
}

/** A repository that GitHub refuses fails alone. */
async function send(octokit: Octokit, batch: Asked[]): Promise<void> {
  const query = `query Probe { ${batch.map((asked, index) => fieldsOf(asked, index, batch.length > 1)).join('\n')} }`;
  const response = partialGraphql<Record<string, unknown>>(octokit, query, {});
  const [outcome] = await Promise.allSettled([response]);
  for (const [index, { settle }] of batch.entries()) {
    settle(() => {
      if (outcome.status === 'rejected') throw outcome.reason;
      const [repository, nodes] = [`repository${index}`, `nodes${index}`];
      // A node that is not found was deleted.
      const isOwn = ({ path = [repository], type }: { path?: unknown[]; type?: string }): boolean =>
        path[0] === repository || (path[0] === nodes && type !== 'NOT_FOUND');
      const { data } = accepted({ ...outcome.value, errors: outcome.value.errors.filter(isOwn) });
      const watched = ((data[nodes] ?? []) as (Watch | null)[]).filter((node) => node !== null);
      return { repository: data[repository] as Answer['repository'], watched };
    });
  }
}

/** A JSON string is a GraphQL string too. */
function fieldsOf({ github, bases = [], open, closed, watched }: Asked, index: number, isShared: boolean): string {
  const { owner, name } = github.repository;
  const list = (alias: string, { after }: { after?: string }, size: number, rest: string): string =>
    `${alias}: pullRequests(first: ${size}, after: ${JSON.stringify(after ?? null)}, ${rest}) { ${PAGE_INFO} nodes { ${SUMMARY} } }`;
  const closedPage = isShared && !closed?.after ? SHARED_CLOSED_PAGE : 100;
  return `repository${index}: repository(owner: ${JSON.stringify(owner)}, name: ${JSON.stringify(name)}) {
    __typename
    ${baseFingerprints(bases)}
    ${open ? list('open', open, 100, 'states: OPEN, orderBy: { field: CREATED_AT, direction: ASC }') : ''}
    ${closed ? list('closed', closed, closedPage, 'states: [MERGED, CLOSED], orderBy: { field: UPDATED_AT, direction: DESC }') : ''}
  }
  ${watched.length > 0 ? `nodes${index}: nodes(ids: ${JSON.stringify(watched)}) { ${WATCH} }` : ''}`;
}
