import { messageOf } from '../domain/errors.ts';
import type { Services } from '../loop/services.ts';
import type { CheckResult } from '../machine/terminal.ts';
import { whatAgentLacks } from '../trackers/linear/abilities.ts';

export const AGENT_CREDENTIALS_FIX =
  "Copy both from the application in Linear's Settings, API, and turn on its client credentials";

/** Never a failure, because the work goes on with plain comments. */
export async function checkLinearAgent({ linear, config }: Services): Promise<CheckResult[]> {
  if (!linear?.board.agent) return [];
  const result = (verdict: CheckResult['verdict'], text: string): CheckResult[] => [{ check: 'Agent', verdict, text }];
  try {
    const lacks = await whatAgentLacks(linear.api);
    if (lacks.length > 0) return result('warning', lacks.join('. '));
  } catch (error) {
    return result('warning', `Linear's agent API fails, so there is no panel and no Stop. ${messageOf(error)}`);
  }
  const isQuick = config.settings.LO_WEBHOOK_PORT !== 'off' && config.credentials.linearWebhook;
  const slow = '. With no webhook, Linear may show it as not responding until the next probe';
  return result('ok', `@${linear.board.me} can be delegated to and mentioned, and has a panel${isQuick ? '' : slow}`);
}
