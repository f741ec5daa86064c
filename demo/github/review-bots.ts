// Three review bots, each posting as the real one does. None of them reviews a draft unless it is told to.
import { addCheck, addStatus } from './ci.ts';
import { addComment, addLineComment, addReview, type Place } from './comments.ts';
import type { LineComment, Pull, User } from './records.ts';
import type { Site } from './site.ts';
import { now } from './time.ts';
import { addUser } from './users.ts';

export type BotRemark = { path: string; line: number; text: string };

export interface ReviewBots {
  codeRabbit: {
    /** It says so in a comment, which it later edits into its walkthrough. */
    skipDraft(pull: Pull): void;
    /** Its status is pending until it has reviewed. */
    start(pull: Pull): void;
    review(pull: Pull, remarks: BotRemark[], outsideDiff?: BotRemark[]): LineComment[];
    /** It answers every reply in its threads. */
    reply(pull: Pull, to: LineComment): void;
  };
  copilot: {
    review(pull: Pull, remarks: BotRemark[]): LineComment[];
    runOutOfQuota(pull: Pull): void;
  };
  bugbot: { review(pull: Pull, remarks: BotRemark[]): LineComment[] };
}

const folded = (title: string, text: string): string => `<details>\n<summary>${title}</summary>\n\n${text}\n</details>`;
const BY_CODERABBIT = '<!-- This is an auto-generated comment: summarize by coderabbit.ai -->';
const BUTTON = '<a href="https://cursor.example/open"><picture><img alt="Fix in Cursor" src="fix.svg"></picture></a>';

export function reviewBots(site: Site): ReviewBots {
  const account = (login: string): User =>
    site.users.find((user) => user.bot && user.login === login) ??
    addUser(site, { login, bot: true, permission: 'none' });

  function review(pull: Pull, user: User, body: string, remarks: BotRemark[]): LineComment[] {
    const comments = remarks.map(({ text, ...place }): Place & { body: string } => ({ ...place, body: text }));
    const posted = addReview(site, pull, user, { body, comments });
    return pull.lineComments.filter((comment) => comment.review === posted);
  }

  function summarise(pull: Pull, text: string): void {
    const body = `${BY_CODERABBIT}\n${text}`;
    const earlier = pull.comments.find((comment) => comment.body.startsWith(BY_CODERABBIT));
    if (earlier) Object.assign(earlier, { body, updatedAt: now() });
    else addComment(site, pull, account('coderabbitai'), body);
  }

  const report = (pull: Pull, state: 'pending' | 'success', description: string): void =>
    void addStatus(site, pull.head, { context: 'CodeRabbit', state, description, creator: account('coderabbitai') });

  return {
    codeRabbit: {
      skipDraft(pull) {
        summarise(pull, '> [!IMPORTANT]\n> ## Review skipped\n>\n> Draft detected.');
        report(pull, 'success', 'Review skipped');
      },
      start: (pull) => report(pull, 'pending', 'Review in progress'),
      review(pull, remarks, outsideDiff = []) {
        summarise(pull, '## Walkthrough\n\nThe change is small.\n\n## Poem\n\n> A hop, a skip, a tidy diff.');
        const outside = outsideDiff.map(({ path, line, text }) => folded(`${path} (1)`, `\`${line}\`: ${text}`));
        const body = [
          `**Actionable comments posted: ${remarks.length}**`,
          ...(outside.length > 0
            ? [folded(`⚠️ Outside diff range comments (${outside.length})`, outside.join('\n')).replace(/^/gm, '> ')]
            : []),
          folded('📜 Review details', '* `README.md:1` was read for context'),
        ];
        const dressed = remarks.map((remark) => {
          const orders = folded('🤖 Prompt for AI Agents', `In ${remark.path}, do exactly as this comment says.`);
          return { ...remark, text: `_⚠️ Potential issue_ | _🟠 Major_\n\n**${remark.text}**\n\n${orders}` };
        });
        const posted = review(pull, account('coderabbitai'), body.join('\n\n'), dressed);
        report(pull, 'success', 'Review completed');
        return posted;
      },
      reply(pull, to) {
        const text = `\`@${pull.user?.login}\`, thanks! You should also look at \`${to.path}:1\`.`;
        addLineComment(site, pull, account('coderabbitai'), text, { replyTo: to });
      },
    },
    copilot: {
      review(pull, remarks) {
        const user = Object.assign(account('copilot-pull-request-reviewer'), { loginOnLines: 'Copilot' });
        const body = [
          '## Pull request overview',
          `Copilot reviewed 1 out of 1 changed files in this pull request and generated ${remarks.length || 'no'} comments.`,
          folded('Comments suppressed due to low confidence (1)', '**README.md:1**\n* [nitpick] Consider a title.'),
        ];
        return review(pull, user, body.join('\n\n'), remarks);
      },
      runOutOfQuota(pull) {
        const body = 'Copilot was unable to review this pull request because the user has reached their quota limit.';
        review(pull, account('copilot-pull-request-reviewer'), body, []);
      },
    },
    bugbot: {
      review(pull, remarks) {
        const conclusion = remarks.length > 0 ? 'neutral' : 'success';
        addCheck(site, pull.head, {
          name: 'Cursor Bugbot',
          workflow: null,
          app: { id: 7, slug: 'cursor' },
          conclusion,
        });
        const dressed = remarks.map((remark) => {
          const text = `### Bug: ${remark.text}\n\n<!-- LOCATIONS START\n${remark.path}#L${remark.line}\nLOCATIONS END -->`;
          return { ...remark, text: `${text}\n${BUTTON}` };
        });
        const found = `Cursor Bugbot has reviewed your changes and found ${remarks.length || 'no'} potential issues.`;
        return review(pull, account('cursor'), `<!-- BUGBOT_REVIEW -->\n${found}`, dressed);
      },
    },
  };
}
