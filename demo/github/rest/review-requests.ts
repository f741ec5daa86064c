import * as z from 'zod';
import { json } from '../../server.ts';
import type { TimelineEvent } from '../records.ts';
import { found } from '../refusal.ts';
import { requestReviews } from '../review-requests.ts';
import { inSeconds } from '../time.ts';
import { type Body, pullBody, userBody } from './bodies.ts';
import { bodyOf, PAGING, page, pullOf, type Routes } from './route.ts';

const names = z.array(z.string()).default([]);
const Request = z.strictObject({ reviewers: names, team_reviewers: names });

const EVENT_NAMES: Record<TimelineEvent['type'], string> = {
  ReadyForReviewEvent: 'ready_for_review',
  ConvertToDraftEvent: 'convert_to_draft',
  LabeledEvent: 'labeled',
  UnlabeledEvent: 'unlabeled',
  BaseRefChangedEvent: 'base_ref_changed',
  BaseRefDeletedEvent: 'base_ref_deleted',
  AutomaticBaseChangeSucceededEvent: 'automatic_base_change_succeeded',
  RemovedFromMergeQueueEvent: 'removed_from_merge_queue',
  ReopenedEvent: 'reopened',
  ReviewRequestedEvent: 'review_requested',
  ReviewRequestRemovedEvent: 'review_request_removed',
};

export const reviewRequestRoutes: Routes = {
  'GET /user/:id': {
    answer: ({ site, params }) => json(200, userBody(found(site.users.find(({ id }) => id === Number(params.id))))),
  },
  'GET /repos/:owner/:repo/pulls/:number/requested_reviewers': {
    answer(request) {
      const { requested_reviewers: users, requested_teams: teams } = pullBody(request.site, pullOf(request));
      return json(200, { users, teams });
    },
  },
  'POST /repos/:owner/:repo/pulls/:number/requested_reviewers': {
    answer(request) {
      const { site, viewer } = request;
      const pull = pullOf(request);
      const { reviewers, team_reviewers } = bodyOf(request, Request);
      requestReviews(site, pull, viewer, reviewers, team_reviewers);
      return json(201, pullBody(site, pull));
    },
  },
  'GET /repos/:owner/:repo/issues/:number/events': {
    query: PAGING,
    answer: (request) => page(request, pullOf(request).events, eventBody),
  },
};

function eventBody({ type, actor, createdAt, reviewer }: TimelineEvent): Body<'issue-event'> {
  return {
    event: EVENT_NAMES[type],
    actor: actor && userBody(actor),
    created_at: inSeconds(createdAt),
    ...(reviewer && ('slug' in reviewer ? { requested_team: reviewer } : { requested_reviewer: userBody(reviewer) })),
  };
}
