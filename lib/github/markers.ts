import { MARKER_KINDS, type Marker, type Origin } from '../domain/pull.ts';
import { labelsIn, unlinkedKey } from '../plan/queue.ts';

const OPENING = '<!-- 🌙';
/** Ours stands alone, so whatever follows it is text. The shell version put several in a row. */
const LEADING_MARKERS = /^<!-- 🌙[^>]* kind:[^>]*-->|^(?:<!-- 🌙[^>]*-->\s*)+/u;

type Fields = Map<string, string[]>;

function fieldsOf(text: string): Fields {
  const fields: Fields = new Map();
  for (const [, name = '', value = ''] of text.matchAll(/(?<=\s)([a-z]+):([\w.-]+)(?=\s)/g)) {
    fields.set(name, [...(fields.get(name) ?? []), value]);
  }
  return fields;
}

function render(fields: [string, string | number | boolean | null | undefined][]): string {
  const given = fields.filter(([, value]) => value !== undefined && value !== null && value !== false);
  return `${OPENING} ${given.map(([name, value]) => `${name}:${value === true ? 'yes' : value}`).join(' ')} -->`;
}

export function renderMarker({ acks = [], views, draftToggles, ...facts }: Marker, tag: string | undefined): string {
  const encodedViews = views?.length ? Buffer.from(JSON.stringify(views)).toString('base64url') : undefined;
  return render([
    ['lo', tag],
    ...Object.entries(facts),
    ['flips', draftToggles],
    ...acks.map((id): [string, string] => ['ack', id]),
    ['views', encodedViews],
  ]);
}

export type Marked =
  | { by: 'us'; facts: Marker; text: string }
  | { by: 'shell-version'; acks: string[]; text: string }
  | { by: 'another-instance' };

/** Reads a comment that our own login wrote. Null means that a person did: a marker counts only as the very start. */
export function readMarker(body: string, tag: string | undefined): Marked | null {
  const marker = LEADING_MARKERS.exec(body)?.[0];
  if (!marker) return null;
  const fields = fieldsOf(marker);
  const one = (name: string): string | undefined => fields.get(name)?.[0];
  const number = (name: string): number | undefined => (fields.has(name) ? Number(one(name)) : undefined);
  const text = body.slice(marker.length).trim();
  const acks = fields.get('ack') ?? [];
  if (!fields.has('kind') && (one('lo') ?? tag) === tag) return { by: 'shell-version', acks, text };
  const kind = MARKER_KINDS.find((known) => known === one('kind'));
  if (!kind || one('lo') !== tag) return { by: 'another-instance' };
  const facts: Marker = {
    kind,
    acks,
    job: one('job'),
    seq: number('seq'),
    head: one('head'),
    from: one('from'),
    findings: number('findings'),
    draftToggles: number('flips'),
    cause: one('cause') as Marker['cause'],
    owes: fields.has('owes'),
    visible: fields.has('visible'),
    reshoot: fields.has('reshoot'),
    failed: fields.has('failed'),
    views: decodeViews(one('views')),
  };
  return { by: 'us', facts, text };
}

function decodeViews(encoded: string | undefined): Marker['views'] {
  try {
    return encoded ? JSON.parse(Buffer.from(encoded, 'base64url').toString()) : undefined;
  } catch {
    // Anyone with write access can edit a comment. That should cost the views, not the whole pull request.
    return undefined;
  }
}

const openedBy = (tag: string | undefined): string => (tag ? `🌙 lo:${tag} opened by` : '🌙 opened by');

/** The line of the body that makes a pull request ours. */
export function renderOpening(
  { key, label, assignee, since }: Origin,
  ticketUrl: string | null,
  tag: string | undefined,
): string {
  const facts = render([
    ['ticket', key],
    ['label', label],
    ['assignee', assignee],
    ['since', since],
  ]);
  return `${openedBy(tag)} linear-orchestrator for ${ticketUrl ? `[${label}](${ticketUrl})` : label} ${facts}`;
}

/** Null if the body has no opening line with our tag. */
export function readOrigin(
  pull: { number: number; body: string; branch: string; title: string },
  tag: string | undefined,
): Origin | null {
  const line = pull.body.split(/\r?\n/).find((one) => one.startsWith(openedBy(tag)));
  if (line === undefined) return null;
  const fields = fieldsOf(line);
  return {
    key: fields.get('ticket')?.[0] ?? unlinkedKey(pull.number),
    label: fields.get('label')?.[0] ?? labelsIn(`${pull.branch} ${pull.title}`)[0] ?? `#${pull.number}`,
    assignee: fields.get('assignee')?.[0] ?? null,
    since: Number(fields.get('since')?.[0] ?? 0),
  };
}
