// The review finds a real bug, which is fixed. Then a person merges, and asks for a follow-up.
import { bash, edit, say, together, write } from '../model/moves.ts';
import { commit, done, reviewed } from '../script/results.ts';
import { inTemplate, type Story, testFile } from './story.ts';

const SOURCE = `const PERCENT_OFF = new Map([['WELCOME10', 10]]);

/** What is left to pay, in cents. An unknown code takes nothing off. */
export function applyDiscount(cents, code) {
  return (cents * (100 - (PERCENT_OFF.get(code) ?? 0))) / 100;
}
`;
const TEST = "assert.equal(applyDiscount(1200, 'WELCOME10'), 1080);";
const ODD_PRICE = `node -e "import('./src/discount.js').then((m) => console.log(m.applyDiscount(875, 'WELCOME10')))"`;
const REQUEST = 'Thanks. Please make a ticket for 1.';

const description = inTemplate({
  problem: 'New customers are promised 10% off with WELCOME10, and the shop has no rule for it.',
  solution: '`applyDiscount` in `src/discount.js` takes the percentage off a total. An unknown code changes nothing.',
  testing: '`node --test test/discount.test.js` passes.',
  decisions: ['Codes are case-sensitive, as they are printed on the flyer.'],
});

export const discount: Story = {
  title: 'Take 10% off with the code WELCOME10',
  description: 'The flyer promises it from Monday. Only the rule is needed for now, and no form.',
  lines: {
    author: [
      together(
        say('Rules live in src/, each with a test.'),
        write('src/discount.js', SOURCE),
        write('test/discount.test.js', testFile('applyDiscount', 'discount', 'WELCOME10 takes 10% off', TEST)),
      ),
      bash('node --test test/discount.test.js'),
      commit('Add the WELCOME10 discount'),
      done('Added the rule and its test.', {
        description,
        suggestions: ['List the discount codes in the README.', 'Let a code expire on a date.'],
      }),
    ],
    review: [
      together(say('The only test uses a round price. I will try the honey, at $8.75.'), bash(ODD_PRICE)),
      reviewed('The rule is right for round prices. I ran it on the honey, and got 787.5 cents.', [
        {
          where: 'src/discount.js:5',
          problem: 'The result can be half a cent, and the guide says that money is whole cents. Round it.',
        },
      ]),
    ],
    fix: [
      ...edit(
        'src/discount.js',
        '(cents * (100 - (PERCENT_OFF.get(code) ?? 0))) / 100',
        'Math.floor((cents * (100 - (PERCENT_OFF.get(code) ?? 0))) / 100)',
      ),
      ...edit('test/discount.test.js', TEST, `${TEST}\n  assert.equal(applyDiscount(875, 'WELCOME10'), 787);`),
      bash('node --test test/discount.test.js'),
      commit('Round a discounted total to whole cents'),
      done('The reviewer is right.', {
        responses: [{ id: 1, outcome: 'fixed', reason: 'The total is rounded down, and the honey is now a test.' }],
        description: {
          ...description,
          decisions: [...(description.decisions ?? []), "Half a cent is rounded down, in the customer's favour."],
        },
      }),
    ],
    recheck: [
      bash(ODD_PRICE),
      reviewed('The honey now comes to 787 cents, and a test holds that.', [], {
        earlier: [{ id: 1, stands: false, reason: 'The total is rounded down to whole cents.' }],
      }),
    ],
  },
  whenReady({ github, teammate }, pull) {
    github.merge(pull, teammate.github, 'squash');
    github.comment(pull, teammate.github, REQUEST);
    return `merges #${pull.number}, and comments: "${REQUEST}"`;
  },
};
