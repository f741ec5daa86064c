import { withSection } from '../../../lib/github/body.ts';
import { shownChecklist } from '../../../lib/github/checklist.ts';
import { isSameMarker, readMarker, readOrigin, renderMarker } from '../../../lib/github/markers.ts';
import { draft, NO_RULES } from '../../plan/worlds.ts';
import { acknowledge, markerAsPosted, noteMarker, reviewWrites } from '../manners.ts';
import type { Night } from '../night.ts';
import { checkOpening, checkPark, checkPromotion, checkRedraft } from '../promises.ts';
import { ownChanges, stackWrites } from '../stacks.ts';
import type { Caller } from './caller.ts';

export function githubTwin(night: Night, caller: Caller) {
  const { wait, read, write } = caller;
  return {
    repository: { login: 'me', base: 'main', url: 'https://github.example' },
    ...reviewWrites(night, caller),
    ...stackWrites(night, caller),
    readIfOurs: (number) => read(() => ({ pull: copyOf(night.pull(number)) })),
    async probe(_retention, last) {
      await wait();
      const readOne = (pull) => {
        const known = last?.pulls.find(({ number }) => number === pull.number);
        return known && night.mishap(0.03) ? { ...known, unreadable: 'HTTP 502' } : copyOf(pull);
      };
      const ownBase = { branch: 'main', head: `base${night.baseMoves}` };
      return read(() => ({ pulls: night.pulls.map(readOne), otherPulls: [], bases: [], ownBase, seen: {} }));
    },
    async read(number) {
      await wait();
      const pull = night.pull(number);
      return read(() => ({ pull: copyOf(pull), body: pull.body, comments: [...pull.comments] }));
    },
    readRules: () => read(() => NO_RULES),
    readBases: () => read(() => []),
    readFailureLogs: () => read(() => [{ name: 'test', log: night.pick(['expected 2', 'code.ts: expected 2']) }]),
    changedFiles: () => read(() => ['code.ts']),
    rerunOnce: ([id]) => write(() => rerun(night, id)),
    pullsOfBranch: (name) => read(() => night.pulls.filter(({ branch }) => branch === name)),
    openDraft: (fields) => write(() => openDraft(night, fields)),
    postMarker: (number, marker, text) => write(() => post(night, night.pull(number), marker, text)),
    editSections: (number, sectionsFor) =>
      write(() => {
        const pull = night.pull(number);
        for (const [name, text] of Object.entries(sectionsFor(pull.body)))
          pull.body = withSection(pull.body, name, text);
      }),
    setDraft: ({ number }, isDraft) =>
      write(() => {
        const pull = night.pull(number);
        if (pull.isDraft === isDraft) return { head: pull.head };
        night.promise(!pull.isQueued, 'took a pull request in the merge queue back to draft');
        if (!isDraft) {
          checkPromotion(night, pull);
          pull.truth.promotions++;
        }
        night.toggleDraft(pull);
        return { head: pull.head };
      }),
    downloadImages: async () => [],
    react({ id }, reaction) {
      const comment = night.pulls.flatMap(({ comments }) => comments).find((one) => one.id === id);
      if (reaction === 'acknowledged') return write(() => acknowledge(night, comment));
      night.failedInARow.delete(night.pulls.find(({ comments }) => comments.some((one) => one.id === id)).origin.key);
      return write(() => {});
    },
    uploadAttachment: (name) => write(() => `https://github.example/${name}`),
  };
}

function copyOf({ truth, comments, advice, body, ...pull }) {
  const threads = comments.flatMap(({ thread: id }) => (id ? [{ id, path: 'code.ts', url: '', latest: [id] }] : []));
  const isEmpty = pull.head === truth.firstCommit;
  const commits = [...new Set([...truth.heads.slice(-20)])];
  Object.assign(pull, { threads, commits, size: { ...pull.size, files: isEmpty ? 0 : 1 } });
  pull.botFindings = advice.filter(({ answers }) => answers === 0);
  const unanswered = comments.filter(({ answers }) => answers === 0).map((comment) => ({ ...comment }));
  return { ...pull, unanswered, markers: [...pull.markers], checks: [...pull.checks], checklist: shownChecklist(body) };
}

/** The failure stays as it is until CI catches up. */
function rerun(night: Night, id: string) {
  const pull = night.pulls.find(({ checks }) => checks.some(({ run }) => run?.id === id));
  if (!pull || pull.truth.rerunOf === pull.head || night.mishap(0.1)) return { state: 'declined', reason: 'refused' };
  if (night.mishap(0.1)) return { state: 'busy' };
  Object.assign(pull.truth, { rerunOf: pull.head, isRerunQueued: true });
  return { state: 'started' };
}

function openDraft(night: Night, { branch, base, title, body }) {
  const number = night.pulls.length + 1;
  const origin = readOrigin({ number, branch, title, body }, undefined);
  checkOpening(night, origin.key);
  const truth = {
    /** The changes that the latest review saw, and what the latest screenshots show. */
    ...{ reviewed: null, screenshotsShow: null },
    ...{
      objections: [],
      unverified: false,
      judgedText: null,
      disputedAt: null,
      green: false,
      owed: false,
      halted: false,
      conflictsSince: 0,
      ciRepairs: 0,
      promotions: 0,
      advisedOn: [],
    },
    /** A person has said `overrule`, or marked it ready. */
    mayBeWaived: false,
    /** A person toggled it, and nobody has been answered since. */
    overruled: false,
    /** We announced a toggle and did not make it. Nothing can tell the next toggle from ours. */
    announced: false,
  };
  const { tip: head } = night.branches.get(branch);
  Object.assign(truth, {
    round: night.ticket(origin.key).round,
    heads: [head],
    firstCommit: head,
    changesWorked: 0,
    pending: [],
    requestEvents: [],
    told: new Set(),
  });
  const place = { repo: night.repo, url: `https://github.example/${night.repo}/pull/${number}` };
  const fields = { ...place, number, origin, branch, base, head, createdAt: night.now, markers: [], checks: [] };
  const requiredChecks = base === 'main' && night.chance(0.5) ? [{ name: 'test', appId: null }] : [];
  night.pulls.push({ ...draft(fields), requiredChecks, body, comments: [], advice: [], truth });
  return number;
}

function post(night: Night, pull, given, text: string): void {
  if (pull.markers.some((posted) => isSameMarker(posted, given))) return;
  const { marker } = readMarker(renderMarker(markerAsPosted(night, given), undefined), undefined);
  pull.markers.push({ ...marker, id: night.id('marker'), createdAt: night.now, text });
  for (const comment of [...pull.comments, ...pull.advice]) if (marker.acks?.includes(comment.id)) comment.answers++;
  noteMarker(night, pull, marker);

  Object.assign(pull.truth, truthAfter(night, pull, marker));
  if (!marker.details?.waivedBy) return;
  night.promise(pull.truth.mayBeWaived, 'waived a review that no person overruled');
  Object.assign(pull.truth, { objections: [], unverified: false, disputedAt: null });
}

function truthAfter(night: Night, pull, marker) {
  const { truth } = pull;
  const commit = night.commits.get(marker.head);
  const isCurrent = marker.draftToggles === pull.draftToggles;
  switch (marker.kind) {
    case 'work':
      return { owed: false, ciRepairs: 0, askedAboutEdit: false, advisedOn: [], isNewVersion: true };
    case 'advice': {
      night.promise(!truth.advisedOn.includes(marker.judged), "a second turn for one commit's bot findings");
      night.promise(truth.advisedOn.length < night.policy.botTurns, 'bots got more turns than LO_BOT_TURNS');
      const fixed = pull.advice.filter(({ id }) => marker.fixes?.includes(id));
      night.promise(fixed.length === 0 || marker.head !== marker.judged, 'called a finding fixed, and pushed nothing');
      const claimed = fixed.map(({ text }) => text.split('\n')[0]);
      return { advisedOn: [...truth.advisedOn, marker.judged], objections: [...truth.objections, ...claimed] };
    }
    case 'review':
    case 'recheck': {
      const { summary } = marker.details.review;
      const { verdict, raised, settled, ticketText } = night.reviews.get(summary);
      const objections = [...truth.objections.filter((one) => !settled.includes(one)), ...raised];
      if (verdict === 'changes' && objections.length === 0) objections.push(summary);
      Object.assign(truth, { isNewVersion: false, sawInDiff: ownChanges(night, pull, marker.head) });
      return {
        reviewed: commit.changes,
        objections,
        unverified: verdict === 'unverified',
        judgedText: ticketText,
      };
    }
    case 'disputed':
      night.promise(truth.disputedAt !== marker.head, 'posted one dispute twice');
      return { disputedAt: marker.head };
    case 'edited':
      night.promise(!truth.askedAboutEdit, 'asked twice about an edit');
      return { askedAboutEdit: true };
    case 'repair':
      night.promise(marker.cause !== 'ci' || truth.ciRepairs < 3, 'a fourth repair');
      return marker.cause === 'ci' && { ciRepairs: truth.ciRepairs + 1 };
    case 'screenshot':
      return !marker.failed && { screenshotsShow: commit.ui };
    case 'parked':
      checkPark(night, pull.origin.key, pull.state !== 'open');
      return { halted: true, disputedAt: null };
    case 'blocked':
      return { halted: true, disputedAt: null };
    case 'answer':
    case 'resumed':
      return {
        ...((marker.owes || marker.retries) && { disputedAt: null }),
        ...(marker.ticket && { askedAboutEdit: false, judgedText: marker.ticket }),
        halted: false,
        ciRepairs: 0,
        owed: truth.owed || marker.owes,
        overruled: truth.overruled && !isCurrent,
      };
    case 'draft':
      checkRedraft(night, pull, marker.cause);
      return { announced: isCurrent };
    case 'ready':
      return { announced: isCurrent };
  }
}
