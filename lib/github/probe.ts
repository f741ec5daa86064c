import { messageOf } from '../domain/errors.ts';
import type { PostedMarker } from '../domain/marker.ts';
import type { Pull } from '../domain/pull.ts';
import type { Remote } from '../domain/world.ts';
import { withEarlierReading } from '../plan/check-runs.ts';
import type { Retention } from '../plan/comments.ts';
import { labelsIn } from '../plan/queue.ts';
import { missingLayers } from '../plan/stack.ts';
import { digest, head } from '../text/format.ts';
import { readBases } from './bases.ts';
import type { Connection } from './connection.ts';
import { isOpenedByUs } from './logins.ts';
import { allPages } from './pages.ts';
import { requiredChecksOf } from './required-checks.ts';
import {
  type Answer,
  ask,
  type BaseRef,
  type Question,
  type Summary,
  WATCHED_PER_REQUEST,
  type Watch,
} from './survey-query.ts';
import { mergeableOf, readThread } from './thread.ts';

/** `updatedAt` is in whole seconds, so a fingerprint this young could hide a second change. */
const SETTLED_MS = 2_000;
/** How much of a question the top of a body shows. */
const HALT_TEXT_LIMIT = 6_000;

/** What the last probe read, and what the next one compares with. */
export interface GitHubReading extends Pick<Remote, 'pulls' | 'otherPulls' | 'mergedByOthers' | 'bases' | 'ownBase'> {
  /** Of each pull request that our login opened, when its details were last read. */
  seen: Record<number, { fingerprint: string; updatedAt: number }>;
  /** The ids of those that are open, so that the next probe can ask after them in its first request. */
  watched: string[];
  baseFingerprint: string;
  /** Closed pull requests that were updated before this have been read. */
  cursor: number;
}

const updatedAt = (summary: Summary): number => Date.parse(summary.updatedAt);

/** The open pull requests, and those closed ones that were updated since `cursor`. */
async function survey(
  github: Connection,
  cursor: number,
  expected: string[],
  branches: string[],
): Promise<{
  bases: Map<string, BaseRef | null | undefined>;
  open: Summary[];
  recent: Summary[];
  watched: Map<string, Watch>;
}> {
  const watched = new Map<string, Watch>();
  let unread = [...expected];
  const read = async (question: Omit<Question, 'watched'>): Promise<Answer['repository']> => {
    const answer = await ask(github, { ...question, watched: unread.splice(0, WATCHED_PER_REQUEST) });
    for (const node of answer.watched) watched.set(node.id, node);
    return answer.repository;
  };

  const first = await read({ open: {}, closed: {}, bases: branches });
  const open = await allPages(first.open, async (after) => (await read({ open: { after } })).open);
  const isOld = (summary: Summary): boolean => updatedAt(summary) < cursor;
  const closed = await allPages(first.closed, async (after) => (await read({ closed: { after } })).closed, isOld);
  unread = open.filter((one) => isOpenedByUs(github.repository, one) && !watched.has(one.id)).map(({ id }) => id);
  while (unread.length > 0) await read({});
  const bases = new Map(branches.map((branch, index) => [branch, first[`base${index}`]]));
  return { bases, open, recent: closed.filter((summary) => !isOld(summary)), watched };
}

/** The merged and closed pull requests that our login opened, and that were updated since then. */
export async function listClosed(github: Connection, since: number): Promise<{ number: number; updatedAt: number }[]> {
  const { recent } = await survey(github, since, [], []);
  return recent
    .filter((one) => isOpenedByUs(github.repository, one))
    .map((one) => ({ number: one.number, updatedAt: updatedAt(one) }));
}

/** One request for the fingerprints, and one more for each pull request of ours that changed. */
export async function probeGitHub(
  github: Connection,
  { since, isOwed }: Retention,
  last?: GitHubReading,
): Promise<GitHubReading> {
  const cursor = Math.max(last?.cursor ?? 0, since);
  const { bases, open, recent, watched } = await survey(
    github,
    cursor,
    last?.watched ?? [],
    basesOf(github, last?.pulls ?? []),
  );
  const seen = Object.fromEntries(Object.entries(last?.seen ?? {}).filter(([, one]) => one.updatedAt >= since));
  const before = new Map(last?.pulls.map((pull) => [pull.number, pull]));
  // One that was open and is in neither list closed between two pages. The next probe lists it as closed.
  const pulls = new Map(
    [...before].flatMap(([number, pull]) => {
      if (pull.state === 'open') return [[number, { ...pull, unreadable: 'it was not in the list' }] as const];
      return seen[number] || pull.unanswered.some(isOwed) ? [[number, pull] as const] : [];
    }),
  );
  // `cursor` moves with the clock. Starting from the last one keeps an idle reading unchanged, so it is not saved again.
  let nextCursor = recent.reduce((latest, summary) => Math.max(latest, updatedAt(summary)), last?.cursor ?? 0);
  for (const summary of [...open, ...recent]) {
    const { number } = summary;
    if (!isOpenedByUs(github.repository, summary)) continue;
    const watch = summary.state === 'OPEN' ? watched.get(summary.id) : undefined;
    const known = before.get(number);
    const required = watch && requiredChecksOf(bases.get(watch.baseRefName));
    const fingerprint = digest(JSON.stringify([summary, { ...watch, mergeable: null }, required]));
    const remembered = last?.seen[number];
    if (remembered?.fingerprint === fingerprint) {
      seen[number] = remembered;
      if (known) pulls.set(number, { ...known, mergeable: watch ? mergeableOf(watch) : 'unknown', unreadable: null });
      continue;
    }
    const isSettled = Date.now() - updatedAt(summary) > SETTLED_MS;
    try {
      const thread = await readThread(github, number);
      if (thread) pulls.set(number, condensed(withEarlierReading(thread.pull, known)));
      else pulls.delete(number);
      seen[number] = { fingerprint: isSettled ? fingerprint : '', updatedAt: updatedAt(summary) };
    } catch (error) {
      // Without its details we cannot know which ticket and worktree a pull request holds, so nothing may change.
      if (!known) throw error;
      pulls.set(number, { ...known, unreadable: messageOf(error) });
    }
    if (summary.state !== 'OPEN' && seen[number]?.fingerprint !== fingerprint)
      nextCursor = Math.min(nextCursor, updatedAt(summary));
  }

  // A layer needs the pull requests below it, however long ago they were closed.
  const unread = (): number[] => missingLayers([...pulls.values()]).filter((number) => !seen[number]);
  for (let [number] = unread(); number !== undefined; [number] = unread()) {
    const lower = before.get(number) ?? (await readThread(github, number))?.pull;
    if (lower) pulls.set(number, condensed(lower));
    else seen[number] = { fingerprint: '', updatedAt: Date.now() };
  }

  const branches = basesOf(github, [...pulls.values()]);
  const baseFingerprint = digest(JSON.stringify([branches, [...bases]]));
  const baseHead = bases.get(github.repository.base)?.target?.oid;
  return {
    pulls: [...pulls.values()].sort((a, b) => a.number - b.number),
    otherPulls: open
      .filter(({ number, isCrossRepository }) => !pulls.has(number) && !isCrossRepository)
      .map(({ number, title, headRefName }) => ({ number, title, branch: headRefName })),
    mergedByOthers: withMerges(
      github,
      last?.mergedByOthers ?? {},
      recent.filter(({ number }) => !pulls.has(number)),
      since,
    ),
    bases: last?.baseFingerprint === baseFingerprint ? last.bases : await readBases(github, branches),
    ownBase: baseHead ? { branch: github.repository.base, head: baseHead } : undefined,
    baseFingerprint,
    seen,
    watched: open.filter((one) => isOpenedByUs(github.repository, one)).map(({ id }) => id),
    cursor: nextCursor,
  };
}

/** A title may mention any ticket, so it counts only if the branch names none. */
function withMerges(
  { repository }: Connection,
  known: Record<string, number>,
  closed: Summary[],
  since: number,
): Record<string, number> {
  const merges = closed
    .filter(({ state, baseRefName }) => state === 'MERGED' && baseRefName === repository.base)
    .flatMap((one) => {
      const inBranch = labelsIn(one.headRefName);
      return (inBranch.length > 0 ? inBranch : labelsIn(one.title)).map((label) => [label, updatedAt(one)] as const);
    });
  return Object.fromEntries([...Object.entries(known), ...merges].filter(([, at]) => at >= since));
}

/** Our own base, and each other branch that an open pull request aims at. */
function basesOf({ repository }: Connection, pulls: Pull[]): string[] {
  const used = pulls.filter(({ state }) => state === 'open').map(({ base }) => base);
  return [...new Set([repository.base, ...used.sort()])];
}

/** A probe's reading is held all night and saved often, so it keeps no more text than `plan` needs. */
function condensed(pull: Pull): Pull {
  const isOpen = pull.state === 'open';
  const condense = (marker: PostedMarker): PostedMarker => ({
    ...marker,
    text: isOpen && marker.details?.question !== undefined ? head(marker.text, HALT_TEXT_LIMIT) : '',
    details: isOpen || marker.kind === 'closed' ? marker.details : undefined,
  });
  return {
    ...pull,
    markers: pull.markers.map(condense),
    checks: isOpen ? pull.checks : [],
    botFindings: isOpen ? pull.botFindings?.map((one) => ({ ...one, context: undefined, text: '' })) : [],
    threads: isOpen ? pull.threads : [],
  };
}
