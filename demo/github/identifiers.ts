import type { Comment, Pull } from './records.ts';
import type { Site } from './site.ts';

// The node ids and web addresses on which REST and GraphQL must agree.

const KINDS = {
  comment: { prefix: 'IC', anchor: 'issuecomment-' },
  review: { prefix: 'PRR', anchor: 'pullrequestreview-' },
  lineComment: { prefix: 'PRRC', anchor: 'discussion_r' },
};

export type CommentKind = keyof typeof KINDS;

export function pullNodeId(pull: Pull): string {
  return `PR_${pull.number}`;
}

export function commentNodeId(kind: CommentKind, pull: Pull, comment: Comment): string {
  return `${KINDS[kind].prefix}_${pull.number}_${comment.id}`;
}

export function threadNodeId(pull: Pull, first: Comment): string {
  return `PRRT_${pull.number}_${first.id}`;
}

export function pullUrl(site: Site, pull: Pull): string {
  return `${site.url}/${site.repo}/pull/${pull.number}`;
}

export function commentUrl(site: Site, kind: CommentKind, pull: Pull, comment: Comment): string {
  return `${pullUrl(site, pull)}#${KINDS[kind].anchor}${comment.id}`;
}
