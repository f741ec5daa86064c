// Which comes first: a parent ticket, or its sub-issues.
import type { SubIssue, Ticket } from '../domain/ticket.ts';
import type { PartialWorld } from '../domain/world.ts';
import { oneLine } from '../text/format.ts';
import { isDelegated } from './queue.ts';

/** More would not fit on a line of `status`. */
const NAMES_SHOWN = 5;

type View = Pick<PartialWorld, 'remote' | 'policy'>;

/** Why a ticket that could be taken waits for its sub-issues or its parent, or null if it does not. */
export function whyFamilyFirst(ticket: Ticket, world: View): string | null {
  // It is being taken already, perhaps because someone asked the desk for this very ticket.
  if (ticket.claim && ticket.columnKind === 'working') return null;
  return whySubIssuesFirst(ticket, world) ?? whyParentFirst(ticket, world);
}

function whySubIssuesFirst({ subIssues = [] }: Ticket, world: View): string | null {
  // Otherwise each would wait for the other.
  if (subIssues.some(({ isBlockedByParent }) => isBlockedByParent)) return null;
  const ours = subIssues.filter((one) => isOurs(one, world));
  if (ours.length === 0) return null;
  const names = ours.slice(0, NAMES_SHOWN).map(({ label, column }) => `${label} (${oneLine(column)})`);
  const more = ours.length > NAMES_SHOWN ? ` and ${ours.length - NAMES_SHOWN} more` : '';
  return `its sub-issues come first: ${names.join(', ')}${more}`;
}

/** We will take it, or it is under way. One that nothing would ever start must not hold its parent for good. */
function isOurs({ key, assignee, columnKind, isStarted }: SubIssue, { remote, policy }: View): boolean {
  if (remote.pulls.some(({ origin, state }) => origin.key === key && state === 'open')) return true;
  if (remote.overview?.pulls.some((one) => one.key === key && ['draft', 'ready'].includes(one.state))) return true;
  if ((remote.allTickets ?? remote.tickets).some((one) => one.key === key && isDelegated(one))) return true;
  const isInReach = isStarted || columnKind === 'ready' || (columnKind === 'backlog' && policy.allowBacklog);
  return isInReach && (assignee === null ? policy.allowUnassigned : policy.tiers.flat().includes(assignee));
}

/**
 * The parts of a split are filed before they are put in order, and the parent's draft is closed last. So until that is
 * closed, a part may only seem to be unblocked, and a merge of the draft could close it.
 */
function whyParentFirst({ key }: Ticket, { remote }: View): string | null {
  const parent = remote.tickets.find(({ subIssues }) => subIssues?.some((one) => one.key === key));
  const pull = parent && remote.pulls.find(({ origin, state }) => origin.key === parent.key && state === 'open');
  const wasAgreed = pull?.markers.some((marker) => 'split' in marker && marker.split === 'agreed');
  return pull && wasAgreed ? `pull request #${pull.number} of its parent ${pull.origin.label} is still open` : null;
}
