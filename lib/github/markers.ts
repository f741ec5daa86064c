import type { Marker, PostedMarker, RedraftCause, RepairCause, SplitVerdict } from '../domain/marker.ts';
import type { Origin } from '../domain/pull.ts';
import type { Verdict } from '../domain/review.ts';
import type { View } from '../domain/view.ts';
import { labelsIn, unlinkedKey } from '../plan/queue.ts';
import { DETAILS, decode, encode, encodeDetails, VIEWS } from './marker-data.ts';

const OPENING = '<!-- 🌙';
/** Ours stands alone, so whatever follows it is text. The shell version put several in a row. */
const LEADING_MARKERS = /^<!-- 🌙[^>]* kind:[^>]*-->|^(?:<!-- 🌙[^>]*-->\s*)+/u;

type AnyMarker = Marker & {
  acks?: string[];
  comments?: string[];
  waiting?: string[];
  views?: View[];
  draftToggles?: number;
};
type Fields = Map<string, string[]>;

function fieldsOf(text: string): Fields {
  const fields: Fields = new Map();
  for (const [, name = '', value = ''] of text.matchAll(/(?<=\s)([a-z]+):([\w.@/-]+)(?=\s)/g)) {
    fields.set(name, [...(fields.get(name) ?? []), value]);
  }
  return fields;
}

function render(fields: [string, string | number | boolean | null | undefined][]): string {
  const given = fields.filter(([, value]) => value !== undefined && value !== null && value !== false);
  return `${OPENING} ${given.map(([name, value]) => `${name}:${value === true ? 'yes' : value}`).join(' ')} -->`;
}

export function renderMarker(marker: Marker, tag: string | undefined): string {
  const {
    kind,
    acks = [],
    fixes = [],
    comments = [],
    waiting = [],
    views,
    draftToggles,
    details,
    ...rest
  }: AnyMarker = marker;
  return render([
    ['lo', tag],
    ['kind', kind],
    ...Object.entries(rest),
    ['flips', draftToggles],
    ...acks.map((id): [string, string] => ['ack', id]),
    ...fixes.map((id): [string, string] => ['fixes', id]),
    ...comments.map((id): [string, string] => ['comment', id]),
    ...waiting.map((id): [string, string] => ['waiting', id]),
    ['views', views?.length ? encode(views) : undefined],
    ['details', details && encodeDetails(details)],
  ]);
}

export type Marked =
  | { by: 'us'; marker: Marker; text: string }
  | { by: 'shell-version'; acks: string[]; text: string }
  | { by: 'another-instance' };

/** Reads a comment that our own login wrote. Null means that a person did: a marker counts only as the very start. */
export function readMarker(body: string, tag: string | undefined): Marked | null {
  const leading = LEADING_MARKERS.exec(body)?.[0];
  if (!leading) return null;
  const fields = fieldsOf(leading);
  const one = (name: string): string | undefined => fields.get(name)?.[0];
  const text = body.slice(leading.length).trim();
  if (!fields.has('kind') && (one('lo') ?? tag) === tag) {
    return { by: 'shell-version', acks: fields.get('ack') ?? [], text };
  }
  const marker = one('lo') === tag ? toMarker(fields) : null;
  return marker ? { by: 'us', marker, text } : { by: 'another-instance' };
}

/** Null for a kind that this release does not know. */
function toMarker(fields: Fields): Marker | null {
  const one = (name: string): string | undefined => fields.get(name)?.[0];
  const number = (name: string): number => Number(one(name) ?? 0);
  const common = {
    job: one('job'),
    seq: number('seq'),
    details: decode(DETAILS, one('details')),
    fixes: fields.get('fixes'),
  };
  const head = one('head') ?? '';
  const acks = fields.get('ack') ?? [];
  const draftToggles = number('flips');
  const change = {
    visible: fields.has('visible'),
    reshoot: fields.has('reshoot'),
    views: decode(VIEWS, one('views')),
  };
  const reply = { draftToggles, owes: fields.has('owes'), retries: fields.has('retries'), ticket: one('ticket') };
  const verdict = fields.has('split') && { split: one('split') as SplitVerdict };
  const kind = one('kind');
  switch (kind) {
    case 'work':
      return { kind, ...common, ...change, head, from: one('from'), ticket: one('ticket') };
    case 'fix':
      return { kind, ...common, ...change, head, from: one('from') };
    case 'advice':
      return { kind, ...common, ...change, head, from: one('from'), judged: one('judged') ?? '', acks };
    case 'repair':
      return {
        kind,
        ...common,
        ...change,
        head,
        from: one('from'),
        clean: fields.has('clean'),
        ...(fields.has('retitled') && { retitled: true }),
        ...(fields.has('below') && { below: number('below'), on: one('on') }),
        ...(fields.has('widened') && { widened: true }),
        cause: one('cause') as RepairCause,
      };
    case 'review':
    case 'recheck':
      return { kind, ...common, ...change, head, findings: number('findings'), verdict: one('verdict') as Verdict };
    case 'check':
    case 'disputed':
      return { kind, ...common, head };
    case 'screenshot':
      return { kind, ...common, head, failed: fields.has('failed') };
    case 'answer':
      return { kind, ...common, ...reply, ...verdict, acks };
    case 'resumed':
      return { kind, ...common, ...reply, ...verdict };
    case 'advice-reply':
    case 'finding':
    case 'waived':
    case 'edited':
    case 'moved':
    case 'blocked':
    case 'closed':
      return { kind, ...common };
    case 'resolved':
      return { kind, ...common, comments: fields.get('comment') ?? [] };
    case 'parked':
      return { kind, ...common, acks, waiting: fields.get('waiting') };
    case 'ready':
      return { kind, ...common, head, draftToggles, handover: fields.has('handover') };
    case 'draft':
      return { kind, ...common, head, draftToggles, cause: one('cause') as RedraftCause };
    default:
      return null;
  }
}

/** Whether posting `marker` would repeat one that is there. */
export function isSameMarker(posted: PostedMarker, marker: Marker): boolean {
  if (marker.kind === 'answer') return 'acks' in posted && marker.acks.every((id) => posted.acks.includes(id));
  return posted.kind === marker.kind && posted.job === marker.job;
}

const openedBy = (tag: string | undefined): string => (tag ? `🌙 lo:${tag} opened by` : '🌙 opened by');

/** The line of the body that makes a pull request ours. */
export function renderOpening(
  { key, label, assignee, since, below, isCompanion }: Origin,
  ticketUrl: string | null,
  tag: string | undefined,
): string {
  const hidden = render([
    ['ticket', key],
    ['label', label],
    ['assignee', assignee],
    ['since', since],
    ['below', below?.pr],
    ['on', below?.commit],
    ['companion', isCompanion ? 1 : undefined],
  ]);
  return `${openedBy(tag)} linear-orchestrator for ${ticketUrl ? `[${label}](${ticketUrl})` : label} ${hidden}`;
}

/** Null if the body has no opening line with our tag. */
export function readOrigin(
  pull: { number: number; body: string; branch: string; title: string },
  tag: string | undefined,
): Origin | null {
  const line = pull.body.split(/\r?\n/).find((one) => one.startsWith(openedBy(tag)));
  if (line === undefined) return null;
  const fields = fieldsOf(line);
  const [below, on] = [fields.get('below')?.[0], fields.get('on')?.[0]];
  return {
    key: fields.get('ticket')?.[0] ?? unlinkedKey(pull.number),
    label: fields.get('label')?.[0] ?? labelsIn(`${pull.branch} ${pull.title}`)[0] ?? `#${pull.number}`,
    assignee: fields.get('assignee')?.[0] ?? null,
    since: Number(fields.get('since')?.[0] ?? 0),
    ...(below && on && { below: { pr: Number(below), commit: on } }),
    ...(fields.has('companion') && { isCompanion: true }),
  };
}
