import { json } from '../../server.ts';
import { readCommits } from '../git/commits.ts';
import { found } from '../refusal.ts';
import { rulesFor } from '../rules.ts';
import type { Body } from './bodies.ts';
import { PAGING, page, type Routes } from './route.ts';

export const ruleRoutes: Routes = {
  'GET /repos/:owner/:repo/rules/branches/:branch': {
    query: PAGING,
    answer(request) {
      const { site, params } = request;
      const rules = site.rulesets.flatMap((one, index) =>
        rulesFor({ ...site, rulesets: [one] }, params.branch ?? '').map((rule) => ({ ...rule, ruleset_id: index + 1 })),
      );
      return page(request, rules, (rule) => ({
        ...rule,
        ruleset_source_type: 'Repository',
        ruleset_source: site.repo,
      }));
    },
  },
  'GET /repos/:owner/:repo/rulesets/:id': {
    answer({ site, viewer, params }) {
      const { name, enforcement, bypass } = found(site.rulesets[Number(params.id) - 1]);
      const mayBypass = bypass?.includes(viewer.login) ? 'always' : 'never';
      const body: Body<'repository-ruleset'> = {
        id: Number(params.id),
        name,
        enforcement,
        current_user_can_bypass: mayBypass,
      };
      return json(200, body);
    },
  },
  'GET /repos/:owner/:repo/git/commits/:sha': {
    answer({ site, params }) {
      const {
        sha,
        message,
        verification: reason,
      } = found(readCommits(site, ['-1', '--ignore-missing', params.sha ?? ''])[0]);
      return json(200, {
        sha,
        message,
        verification: { verified: reason === 'valid', reason },
      } satisfies Body<'git-commit'>);
    },
  },
};
