import type { RequiredCheck } from '../domain/pull.ts';

/**
 * Fields of a Ref. Rulesets and classic protection do not show each other. Only an admin may read the classic rule
 * itself, and an admin is reported not to get the summary that others do, so both are asked for.
 */
export const REQUIRED_CHECKS = `rules(first: 100) { nodes { parameters {
  ... on RequiredStatusChecksParameters { requiredStatusChecks { context integrationId } }
  ... on WorkflowsParameters { workflows { path } }
} } } refUpdateRule { requiredStatusCheckContexts }
branchProtectionRule { requiredStatusChecks { context app { databaseId } } }`;

interface Parameters {
  requiredStatusChecks?: { context: string; integrationId: number | null }[];
  workflows?: { path: string }[];
}

export interface ProtectedRef {
  rules: { nodes: ({ parameters: Parameters | null } | null)[] } | null;
  refUpdateRule: { requiredStatusCheckContexts: string[] | null } | null;
  branchProtectionRule: {
    requiredStatusChecks: { context: string; app: { databaseId: number } | null }[] | null;
  } | null;
}

export function requiredChecksOf(ref: ProtectedRef | null | undefined): RequiredCheck[] {
  const rules = ref?.rules?.nodes.flatMap((node) => node?.parameters ?? []) ?? [];
  const checks = rules.flatMap(({ requiredStatusChecks = [] }) => requiredStatusChecks);
  const classic = ref?.branchProtectionRule?.requiredStatusChecks ?? [];
  return [
    ...checks.map(({ context, integrationId }) => ({ name: context, appId: integrationId })),
    ...classic.map(({ context, app }) => ({ name: context, appId: app?.databaseId ?? null })),
    ...(ref?.refUpdateRule?.requiredStatusCheckContexts ?? []).map((name) => ({ name, appId: null })),
    ...rules.flatMap(({ workflows = [] }) => workflows.map(({ path }) => ({ workflowFile: path }))),
  ];
}
