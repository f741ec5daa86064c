import type { User } from '../records.ts';
import { Refusal } from '../refusal.ts';
import { type Rule, rulesFor } from '../rules.ts';
import type { Site } from '../site.ts';
import { connection, type Paging, type View } from './connection.ts';

/** The fields of a Ref that say what protects it. Only an admin may read the whole classic rule. */
export function protectionView(site: Site, viewer: User, branch: string): View {
  const protection = site.protections[branch];
  const isAdmin = viewer.permission === 'admin';
  const contexts = protection?.required_status_checks?.contexts ?? [];
  const requiresLinearHistory = protection?.required_linear_history?.enabled === true;
  const requiresSignatures = protection?.required_signatures?.enabled === true;
  return {
    rules: (paging: Paging) => connection(rulesFor(site, branch), paging, ruleView),
    refUpdateRule: protection
      ? { requiresLinearHistory, requiresSignatures, requiredStatusCheckContexts: contexts }
      : null,
    branchProtectionRule() {
      if (!protection) return null;
      if (!isAdmin) throw new Refusal(403, 'Resource not accessible by personal access token');
      return { requiredStatusChecks: contexts.map((context) => ({ context, app: null })) };
    },
  };
}

function ruleView(rule: Rule): View {
  return { type: rule.type.toUpperCase(), parameters: parametersView(rule) };
}

function parametersView(rule: Rule): View | null {
  switch (rule.type) {
    case 'required_status_checks':
      return {
        __typename: 'RequiredStatusChecksParameters',
        requiredStatusChecks: (rule.parameters?.required_status_checks ?? []).map(({ context, integration_id }) => {
          return { context, integrationId: integration_id ?? null };
        }),
      };
    case 'workflows':
      return { __typename: 'WorkflowsParameters', workflows: rule.parameters?.workflows ?? [] };
    default:
      return null;
  }
}
