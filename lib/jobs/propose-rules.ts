import * as z from 'zod';
import type { ProposeRulesJob } from '../domain/job.ts';
import { RULES } from '../plan/actions.ts';
import { RULE_LIMIT, withProposals } from '../plan/rule-proposals.ts';
import { paragraphs } from '../text/markdown.ts';
import { askAgent } from './shared/agent-turn.ts';
import { openWorktree } from './shared/assignment.ts';
import type { JobContext } from './shared/context.ts';
import { block, promptText } from './shared/prompts.ts';

const proposalsResult = z.object({
  proposals: z
    .array(
      z.object({
        rule: z.string().min(1).max(RULE_LIMIT).describe('One sentence, as an instruction'),
        comments: z.array(z.int().min(1)).describe('The numbers of the corrections that it would have made needless'),
      }),
    )
    .max(5),
});

/** Looks for what people have corrected on several pull requests. It writes nothing but proposals for the report. */
export async function proposeRules(context: JobContext, job: ProposeRulesJob): Promise<void> {
  const { journal, config } = context;
  const { base } = context.github.repository;
  const { worktree } = await openWorktree(context, RULES.key, base, base);
  const at = Date.now();
  const corrections = journal.corrections();
  const prompt = paragraphs(
    promptText(config, 'propose-rules'),
    ...corrections.map(({ pr, author, body }, index) =>
      block('correction', `Correction ${index + 1}, by ${author} on #${pr}:\n${body.replace(/^/gm, '  ')}`),
    ),
  );
  const { value } = await worktree.temporarily(base, () =>
    askAgent(context, {
      job,
      worktree,
      prompt,
      result: proposalsResult,
      access: 'inspect',
      session: 'fresh',
      hasBrowser: false,
      scopes: ['read'],
      model: config.settings.LO_MODEL,
    }),
  );
  journal.saveRuleProposals(withProposals(value.proposals, corrections, at, journal.ruleProposals()));
}
