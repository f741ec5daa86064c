import { json } from '../../server.ts';
import { jobsOf, rerunFailedJobs, runOf } from '../ci.ts';
import { Refusal } from '../refusal.ts';
import { requireWrite } from '../users.ts';
import type { Body } from './bodies.ts';
import type { Routes } from './route.ts';

export const actionRoutes: Routes = {
  'GET /repos/:owner/:repo/actions/runs/:id': {
    answer({ site, params }) {
      const { runId: id, status, conclusion, attempt } = runOf(jobsOf(site, Number(params.id)));
      return json(200, { id, status, conclusion, run_attempt: attempt } satisfies Body<'workflow-run'>);
    },
  },
  'POST /repos/:owner/:repo/actions/runs/:id/rerun-failed-jobs': {
    answer({ site, viewer, params }) {
      requireWrite(viewer, 'run a workflow again');
      if (site.rerunsForbidden) throw new Refusal(403, 'Resource not accessible by personal access token');
      rerunFailedJobs(site, Number(params.id));
      return json(201, {});
    },
  },
};
