import * as z from 'zod';
import { json, type Reply } from '../../server.ts';
import { addComment, addLineComment, type Place } from '../comments.ts';
import type { Comment, Pull } from '../records.ts';
import { found, Refusal } from '../refusal.ts';
import { inSeconds } from '../time.ts';
import { commentBody, lineCommentBody } from './bodies.ts';
import { htmlOf } from './downloads.ts';
import { bodyOf, PAGING, page, pullOf, type Request, type Routes } from './route.ts';

const Text = z.strictObject({ body: z.string() });
export const OnLine = Text.extend({ path: z.string(), line: z.int(), side: z.literal('RIGHT').optional() });
const NewLineComment = z.union([OnLine.extend({ commit_id: z.string() }), Text.extend({ in_reply_to: z.int() })]);

export const commentRoutes: Routes = {
  'GET /repos/:owner/:repo/issues/:number/comments': {
    query: [...PAGING, 'since'],
    answer(request) {
      const pull = pullOf(request);
      return page(request, updatedSince(request, pull.comments), (it) => commentBody(request.site, pull, it));
    },
  },
  'GET /repos/:owner/:repo/issues/comments/:id': {
    answer({ site, call, params }) {
      const isIt = ({ id }: Comment): boolean => id === Number(params.id);
      const pull = found(site.pulls.find(({ comments }) => comments.some(isIt)));
      const comment = found(pull.comments.find(isIt));
      return json(200, { ...commentBody(site, pull, comment), ...htmlOf(site, call, comment) });
    },
  },
  'GET /repos/:owner/:repo/pulls/comments/:id': {
    answer({ site, call, params }) {
      const isIt = ({ id }: Comment): boolean => id === Number(params.id);
      const pull = found(site.pulls.find(({ lineComments }) => lineComments.some(isIt)));
      const comment = found(pull.lineComments.find(isIt));
      return json(200, { ...lineCommentBody(site, pull, comment), ...htmlOf(site, call, comment) });
    },
  },
  'POST /repos/:owner/:repo/issues/:number/comments': {
    answer(request) {
      const { site, viewer } = request;
      const pull = pullOf(request);
      return json(201, commentBody(site, pull, addComment(site, pull, viewer, bodyOf(request, Text).body)));
    },
  },
  'GET /repos/:owner/:repo/pulls/:number/comments': {
    query: [...PAGING, 'since'],
    answer(request) {
      const pull = pullOf(request);
      const submitted = pull.lineComments.filter((comment) => comment.review.submittedAt);
      return page(request, updatedSince(request, submitted), (it) => lineCommentBody(request.site, pull, it));
    },
  },
  'POST /repos/:owner/:repo/pulls/:number/comments': {
    answer(request) {
      const pull = pullOf(request);
      const fields = bodyOf(request, NewLineComment);
      if ('in_reply_to' in fields) return postOnLine(request, fields.body, threadOf(pull, fields.in_reply_to));
      if (!request.site.repository.history.contains(pull.head, fields.commit_id)) {
        throw new Refusal(422, 'commit_id is not part of the pull request');
      }
      return postOnLine(request, fields.body, fields);
    },
  },
  'POST /repos/:owner/:repo/pulls/:number/comments/:id/replies': {
    answer: (request) =>
      postOnLine(request, bodyOf(request, Text).body, threadOf(pullOf(request), Number(request.params.id))),
  },
};

function updatedSince<T extends Comment>({ query: { since } }: Request, comments: T[]): T[] {
  if (since === undefined) return comments;
  if (Number.isNaN(Date.parse(since))) throw new Refusal(422, 'The since parameter needs to be in ISO 8601 format');
  return comments.filter((comment) => inSeconds(comment.updatedAt) >= inSeconds(since));
}

function threadOf(pull: Pull, id: number): Place {
  const comment = pull.lineComments.find((each) => each.id === id && each.review.submittedAt);
  const replyTo = found(comment, 'Parent comment not found');
  if (replyTo.replyTo) throw new Refusal(422, 'Replies to replies are not supported');
  return { replyTo };
}

function postOnLine(request: Request, body: string, place: Place): Reply {
  const { site, viewer } = request;
  const pull = pullOf(request);
  return json(201, lineCommentBody(site, pull, addLineComment(site, pull, viewer, body, place)));
}
