// A plan of three tickets, each blocked by the one before. It ends as a stack of three ready pull requests.
import { bash, together, write } from '../model/moves.ts';
import { commit, done, reviewed } from '../script/results.ts';
import { inTemplate, type Story, testFile } from './story.ts';

interface Step {
  title: string;
  description: string;
  module: string;
  name: string;
  code: string;
  /** The test's title, and its assertion. */
  test: [string, string];
}

const STEPS: Step[] = [
  {
    title: 'Put a price on gift wrapping',
    description: 'Wrapping costs $1.50 an item.',
    module: 'wrapping',
    name: 'wrappingFee',
    code: 'export function wrappingFee(items) {\n  return items * 150;\n}\n',
    test: ['two items cost $3', 'assert.equal(wrappingFee(2), 300);'],
  },
  {
    title: 'Add the wrapping to a gift order',
    description: 'A gift costs its goods and its wrapping.',
    module: 'gift',
    name: 'giftTotal',
    code: `import { wrappingFee } from './wrapping.js';

export function giftTotal(cents, items) {
  return cents + wrappingFee(items);
}
`,
    test: ['one wrapped item of $10 costs $11.50', 'assert.equal(giftTotal(1000, 1), 1150);'],
  },
  {
    title: 'Word the receipt of a gift order',
    description: 'One line, which says that the wrapping is included.',
    module: 'receipt',
    name: 'giftReceipt',
    code: `import { giftTotal } from './gift.js';
import { formatMoney } from './money.js';

export function giftReceipt(cents, items) {
  return formatMoney(giftTotal(cents, items)) + ', wrapping included';
}
`,
    test: ['it gives the total', "assert.equal(giftReceipt(1000, 1), '$11.50, wrapping included');"],
  },
];

export const giftWrap: Story[] = STEPS.map(({ title, description, module, name, code, test }, index) => {
  const command = `node --test test/${module}.test.js`;
  const solution = `\`${name}\` in \`src/${module}.js\` does that.`;
  return {
    title,
    description,
    blockedBy: STEPS[index - 1]?.title,
    lines: {
      author: [
        together(write(`src/${module}.js`, code), write(`test/${module}.test.js`, testFile(name, module, ...test))),
        bash(command),
        commit(title),
        done(`Added ${name}.`, {
          description: inTemplate({ problem: description, solution, testing: `\`${command}\` passes.` }),
        }),
      ],
      review: [reviewed('One small rule, in whole cents, with its test.')],
    },
  };
});
