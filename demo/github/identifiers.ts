import type { Comment, Pull } from './records.ts';
import { FIRST_REPOSITORY_ID, type Site } from './site.ts';

// The node ids and web addresses on which REST and GraphQL must agree.

const KINDS = {
  comment: { prefix: 'IC', anchor: 'issuecomment-' },
  review: { prefix: 'PRR', anchor: 'pullrequestreview-' },
  lineComment: { prefix: 'PRRC', anchor: 'discussion_r' },
};

export type CommentKind = keyof typeof KINDS;

/** The first repository's ids do not name it, because the saved stores of earlier releases hold them so. */
export function pullKey(site: Site, pull: Pull): string {
  return site.id === FIRST_REPOSITORY_ID ? String(pull.number) : `${site.id}-${pull.number}`;
}

export function pullNodeId(site: Site, pull: Pull): string {
  return `PR_${pullKey(site, pull)}`;
}

export function commentNodeId(site: Site, kind: CommentKind, pull: Pull, comment: Comment): string {
  return `${KINDS[kind].prefix}_${pullKey(site, pull)}_${comment.id}`;
}

export function threadNodeId(site: Site, pull: Pull, first: Comment): string {
  return `PRRT_${pullKey(site, pull)}_${first.id}`;
}

export function pullUrl(site: Site, pull: Pull): string {
  return `${site.url}/${site.repo}/pull/${pull.number}`;
}

export function commentUrl(site: Site, kind: CommentKind, pull: Pull, comment: Comment): string {
  return `${pullUrl(site, pull)}#${KINDS[kind].anchor}${comment.id}`;
}
