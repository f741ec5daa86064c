import { print } from '../../lib/machine/terminal.ts';
import { obtainBrowser } from '../../lib/screenshots/download.ts';
import type { Scenario, ScenarioOptions } from '../scenario.ts';
import { openStage, type Stage, useOwnLogin } from '../stage.ts';
import { fillBoard, nightScript, STORIES } from './stories.ts';

const CUE_MS = 100;

/** The sample shop, with a teammate who acts on cue. */
export async function openShop({ dir, claude, isLive, paced }: ScenarioOptions): Promise<Scenario> {
  const browser = await obtainBrowser(process.env);
  if (!browser) print('No Chrome or Chromium was found or could be downloaded, so screenshots are left out.');
  const stage = await openStage(dir, paced(nightScript), claude);
  stage.configure(browser ? { LO_BROWSER: browser } : { LO_SCREENSHOTS: 'off' });
  if (isLive) useOwnLogin(stage);
  fillBoard(stage);
  return {
    stage,
    async play(runGate) {
      print(introduction(stage, isLive));
      await runGate((tell) => playTeammate(stage, tell));
    },
  };
}

function introduction({ linear }: Stage, isLive: boolean): string {
  const model = isLive
    ? 'The model is the real one, on your Claude login, and it spends your quota.'
    : 'The model is scripted: nothing leaves this machine, and nothing is spent.';
  const tickets = linear.issues.map(
    ({ identifier, title, assignee }) => `  ${identifier}  ${title} (${assignee?.name})`,
  );
  return `A night at the Corner Shop. The gate, git and the Claude Code CLI are real; Linear and GitHub are local mock servers.
${model}

In Todo, with the orchestrator working for Robin:
${tickets.join('\n')}
`;
}

export function playTeammate(stage: Stage, tell: (text: string) => void): NodeJS.Timeout {
  const waiting = new Set(STORIES);
  return setInterval(() => {
    for (const story of waiting) {
      const pull = stage.github.pulls.find(({ title, isDraft }) => title.endsWith(story.title) && !isDraft);
      if (!pull || !story.whenReady) continue;
      waiting.delete(story);
      tell(`» ${stage.teammate.linear.name} ${story.whenReady(stage, pull)}`);
    }
  }, CUE_MS);
}
