import type { Correction, CorrectionTally, RuleProposals } from '../domain/corrections.ts';
import { RULES } from '../plan/actions.ts';
import { CORRECTIONS_MS } from '../plan/rule-proposals.ts';
import { sliced } from '../text/format.ts';
import { repositoryFact } from './facts.ts';
import { type Store, scopeIn, unscoped } from './store.ts';

/** Together these keep the prompt of one look under about 35,000 tokens. */
const MAX_COMPARED = 100;
const BODY_LIMIT = 1_000;

const RECENT = `${scopeIn('corrections.id')} = ? AND at >= ?`;

export const ruleProposals = repositoryFact<RuleProposals>('rule-proposals');

export function recordCorrection(store: Store, { id, pr, url, author, body, at }: Correction): void {
  const sql = 'INSERT OR IGNORE INTO corrections VALUES (?, ?, ?, ?, ?, ?)';
  store.run(sql, store.scoped(id), pr, url, author, sliced(body, 0, BODY_LIMIT), at);
}

/** Oldest first. */
export function recentCorrections(store: Store): Correction[] {
  const sql = `SELECT ${unscoped('id')} AS id, pr, url, author, body, at FROM corrections WHERE ${RECENT} ORDER BY at DESC LIMIT ?`;
  return store.all<Correction>(sql, store.scope, Date.now() - CORRECTIONS_MS, MAX_COMPARED).reverse();
}

export function tallyCorrections(store: Store): CorrectionTally {
  const sql = `SELECT count(DISTINCT pr) AS pulls, ifnull(max(at), 0) AS latestAt,
    (SELECT ifnull(max(started_at), 0) FROM jobs WHERE key = ?) AS lookedAt FROM corrections WHERE ${RECENT}`;
  return store.all<CorrectionTally>(
    sql,
    store.scoped(RULES.key),
    store.scope,
    Date.now() - CORRECTIONS_MS,
  )[0] as CorrectionTally;
}
