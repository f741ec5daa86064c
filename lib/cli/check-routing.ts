import type { Services } from '../loop/services.ts';
import type { CheckResult } from '../machine/terminal.ts';
import { existsInLinear } from '../trackers/linear/route-hints.ts';

const SETTINGS = { projects: 'LO_REPO_PROJECTS', labels: 'LO_REPO_LABELS', teams: 'LO_REPO_TEAMS' } as const;

/** A claim with a typo matches no ticket, and those would go to the default repository unnoticed. */
export async function checkRouting({ config: { routing }, linear }: Services): Promise<CheckResult[]> {
  if (!routing || !linear) return [];
  const results: CheckResult[] = [];
  for (const { name, ...claims } of routing.repositories) {
    for (const [kind, setting] of Object.entries(SETTINGS) as [keyof typeof SETTINGS, string][]) {
      for (const value of claims[kind]) {
        if (await existsInLinear(linear, kind, value)) continue;
        const text = `${setting} holds "${value}", which is not among Linear's ${kind}`;
        results.push({ check: 'Routing', repoName: name, verdict: 'warning', text });
      }
    }
  }
  const rest = routing.byDefault
    ? `goes to ${routing.byDefault}`
    : 'gets a comment asking which one, since LO_DEFAULT_REPO is not set';
  return [...results, { check: 'Routing', verdict: 'ok', text: `a ticket that matches no repository ${rest}` }];
}
