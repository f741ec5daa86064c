import { expect, test } from 'vitest';
import type { Turn } from '../../demo/model/index.ts';
import { rehearsalScript } from '../../demo/rehearsal/script.ts';

test("the scripted review of a user's repository does not claim to have read the diff", async () => {
  const turn: Turn = {
    ...{ sessionId: '', model: '', system: '', text: '', resultSchema: undefined, headers: {} },
    ...{ prompt: '# Review the change', tools: [], handedIn: [], calls: [] },
  };
  expect(await rehearsalScript([{ own: { settings: {} } }] as any)(turn)).toMatchObject({
    blocks: [{ input: { summary: expect.stringContaining('did not read the diff'), findings: [] } }],
  });
});
