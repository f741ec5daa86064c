// What an agent is told when it is sent back, and what a person is asked if that does not help.
import type { CheckRun, ScanHit } from '../../domain/proof.ts';
import { fenced, paragraphs } from '../../text/markdown.ts';
import type { JobContext } from './context.ts';
import { block, promptText } from './prompts.ts';

/** Enough to see the kind of problem. The next scan lists the rest. */
const HITS_LISTED = 20;

export interface Correction {
  prompt: string;
  /** For when the agent has no tries left. */
  question: string;
}

export function checkCorrection({ config }: JobContext, check: CheckRun): Correction {
  // A check that still fails is pushed, and shown, so nobody is asked here.
  return { prompt: paragraphs(promptText(config, 'repair-check'), checkBlock(check)), question: '' };
}

export function hitsCorrection({ config }: JobContext, hits: ScanHit[]): Correction {
  return {
    prompt: paragraphs(promptText(config, 'not-pushed'), block('hits', describeHits(hits))),
    question: askAboutHits(hits),
  };
}

export function refusalCorrection({ config }: JobContext, reason: string): Correction {
  return {
    prompt: paragraphs(promptText(config, 'push-refused'), block('refusal', reason)),
    question: paragraphs(
      "Nothing was pushed, because the repository refuses the agent's commits:",
      fenced(reason),
      'Say what to do instead, or lift the restriction and say so.',
    ),
  };
}

export function checkBlock({ command, output }: CheckRun): string | null {
  return block('check', `$ ${command}\n${output ?? ''}`);
}

function describeHits(hits: ScanHit[]): string {
  const places = hits.map(
    ({ file, line, problem }) => `- ${file ?? 'A commit message'}${line ? `, line ${line}` : ''}: ${problem}`,
  );
  return [...new Set(places)].slice(0, HITS_LISTED).join('\n');
}

function askAboutHits(hits: ScanHit[]): string {
  const file = hits.find((hit) => hit.mayBeAllowed && hit.file)?.file;
  return paragraphs(
    "Nothing was pushed, because the agent's commits still contain this:",
    describeHits(hits),
    hits.some((hit) => !hit.mayBeAllowed) && "The orchestrator's own credentials and private files cannot be allowed.",
    `Say what to do instead.${file ? ` If a file is harmless, reply with a line such as \`allow ${file}\`.` : ''}`,
  );
}
