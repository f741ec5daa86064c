// The top of a description: what the orchestrator saw, and on which commit.
import { EVIDENCE_NAMES, type Evidence, type EvidenceState } from '../plan/evidence.ts';
import { type Checklist, checklistDigest, type StackView } from '../plan/summary.ts';
import { shortSha, tail } from '../text/format.ts';
import { fenced, paragraphs, plain, prose } from '../text/markdown.ts';

/** Only what passed gets a ticked box. What holds nothing up gets no box, so that it looks neither done nor undone. */
const BULLETS: Record<EvidenceState, string> = {
  passed: '[x]',
  failed: '[ ] ❌',
  pending: '[ ]',
  stale: '[ ] ⚠️',
  warning: '⚠️',
  waived: '⚠️',
  'not-run': '➖',
  'not-needed': '➖',
};

/** A screenful. The agent was given more. */
const OUTPUT_LIMIT = 1_500;

/** Keeps what is in backticks as code, and the underscores of a setting's name as they are. */
function line(text: string): string {
  const parts = text.split(/(`[^`]+`)/);
  return parts
    .map((part, index) =>
      index % 2 ? prose(part) : part.replace(/\S(.*\S)?/, (words) => plain(words)).replaceAll('\\_', '_'),
    )
    .join('');
}

const list = (texts: string[]): string => texts.map((text) => `- ${prose(text)}`).join('\n');
const alert = (kind: string, text: string): string => `> [!${kind}]\n${text.replace(/^/gm, '> ')}`;

function folded(title: string, output: string | null): string | null {
  return output && `<details><summary>${title}</summary>\n\n${fenced(tail(output, OUTPUT_LIMIT))}\n\n</details>`;
}

function renderStack({ layers, wait }: StackView): string {
  const place = layers.findIndex(({ isThis }) => isThis) + 1;
  const lines = layers.map(({ pr, label, isThis }, index) => {
    return `${index + 1}. ${isThis ? `**${plain(label)}, this one**` : `${plain(label)}, #${pr}`}`;
  });
  return paragraphs(
    `**Layer ${place} of ${layers.length} in a stack.** Each diff shows only its own change. Merge them in this order:`,
    lines.join('\n'),
    wait && `⚠️ Waiting: ${prose(wait)}.`,
  );
}

export function renderChecklist(checklist: Checklist): Record<'banner' | 'checklist', string> {
  const { head, evidence, banner, accepted, findings, advice, stack, checkOutput, outputWithoutChange } = checklist;
  const lines = Object.entries(evidence).map(([name, { state, text }]) => {
    return `- ${BULLETS[state]} **${EVIDENCE_NAMES[name as keyof Evidence]}**: ${line(text)}`;
  });
  return {
    banner: banner ? alert('IMPORTANT', banner) : '',
    checklist: paragraphs(
      `## What the orchestrator saw on ${shortSha(head)} <!-- 🌙 shows:${checklistDigest(checklist)} -->`,
      accepted.length > 0 && alert('WARNING', `**This change may weaken the checks.**\n${list(accepted)}`),
      lines.join('\n'),
      stack && renderStack(stack),
      findings.length > 0 && `**Open findings**\n\n${list(findings)}`,
      advice && `**Review bots**\n\n${advice.map((text) => `- ⚠️ ${line(text)}`).join('\n')}`,
      folded('How the check failed', checkOutput),
      folded('How the tests fail without the change', outputWithoutChange),
    ),
  };
}

export function shownChecklist(body: string): string | null {
  return /<!-- 🌙 shows:(\w+) -->/u.exec(body)?.[1] ?? null;
}
