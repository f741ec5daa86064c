import * as z from 'zod';
import { json } from '../../server.ts';
import { addReview, reviewsSeenBy, submitReview } from '../comments.ts';
import { found } from '../refusal.ts';
import { reviewBody } from './bodies.ts';
import { OnLine } from './comments.ts';
import { htmlOf } from './downloads.ts';
import { bodyOf, PAGING, page, pullOf, type Routes } from './route.ts';

const STATES = { APPROVE: 'APPROVED', REQUEST_CHANGES: 'CHANGES_REQUESTED', COMMENT: 'COMMENTED' } as const;

const Submission = z.strictObject({
  event: z.enum(['APPROVE', 'REQUEST_CHANGES', 'COMMENT']),
  body: z.string().optional(),
});
const Creation = Submission.extend({ commit_id: z.string(), comments: z.array(OnLine) }).partial();

export const reviewRoutes: Routes = {
  'GET /repos/:owner/:repo/pulls/:number/reviews': {
    query: PAGING,
    answer(request) {
      const pull = pullOf(request);
      return page(request, reviewsSeenBy(pull, request.viewer), (review) => reviewBody(request.site, pull, review));
    },
  },
  'GET /repos/:owner/:repo/pulls/:number/reviews/:id': {
    answer(request) {
      const { site, viewer, call, params } = request;
      const pull = pullOf(request);
      const review = found(reviewsSeenBy(pull, viewer).find(({ id }) => id === Number(params.id)));
      return json(200, { ...reviewBody(site, pull, review), ...htmlOf(site, call, review) });
    },
  },
  'POST /repos/:owner/:repo/pulls/:number/reviews': {
    answer(request) {
      const { site, viewer } = request;
      const pull = pullOf(request);
      const { event, body, comments, commit_id = pull.head } = bodyOf(request, Creation);
      const review = addReview(site, pull, viewer, { body, comments, state: event && STATES[event], pending: !event });
      review.commit = commit_id;
      return json(200, reviewBody(site, pull, review));
    },
  },
  'POST /repos/:owner/:repo/pulls/:number/reviews/:id/events': {
    answer(request) {
      const { site, viewer, params } = request;
      const pull = pullOf(request);
      const review = found(pull.reviews.find(({ id, user }) => id === Number(params.id) && user === viewer));
      const { event, body } = bodyOf(request, Submission);
      submitReview(pull, review, { state: STATES[event], body });
      return json(200, reviewBody(site, pull, review));
    },
  },
};
