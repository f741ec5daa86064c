// A front-end ticket, shared between two subagents, whose pull request gets screenshots.
import { bash, delegate, edit, say, together, write } from '../model/moves.ts';
import { commit, done, reviewed } from '../script/results.ts';
import { inTemplate, type Story, testFile } from './story.ts';

const BACKEND = 'Add the free delivery rule in src/, and `delivery: { share, missing }` to /api/cart in server.js.';
const FRONTEND = 'Show `delivery: { share, missing }` from /api/cart as a bar in the basket. Edit only public/.';

const RULE = `const FREE_FROM = 3000;

/** How far a total is on its way to free delivery. */
export function deliveryProgress(cents) {
  return { share: Math.min(1, cents / FREE_FROM), missing: Math.max(0, FREE_FROM - cents) };
}
`;
const TEST = 'assert.deepEqual(deliveryProgress(1500), { share: 0.5, missing: 1500 });';
const TOTAL = '      total: formatMoney(cartTotal(lines)),';
const IMPORT = "import { formatMoney } from './src/money.js';";
const SHOW_TOTAL = "  document.querySelector('#total').textContent = cart.total;";
const SHOW_BAR = `
  const { share, missing } = cart.delivery;
  document.querySelector('#delivery progress').value = share;
  document.querySelector('#delivery span').textContent = share < 1 ? missing + ' more for free delivery' : 'Delivery is free';`;
const STYLE = `#delivery {
  display: block;
  margin-top: 16px;
  padding: 12px 14px;
  border-radius: 8px;
  background: var(--paper);
  color: var(--brand);
  font-weight: 600;
}

#delivery progress {
  width: 100%;
  height: 24px;
  accent-color: var(--brand);
}

#lines {`;

const add = (id: string): object => ({ action: 'click', selector: `button[value="${id}"]` });

export const delivery: Story = {
  title: 'Show how far the basket is from free delivery',
  description: 'Delivery is free from $30, and nobody knows. Put a progress bar under the total.',
  tasks: {
    [BACKEND]: [
      together(
        write('src/delivery.js', RULE),
        write('test/delivery.test.js', testFile('deliveryProgress', 'delivery', '$15 is halfway', TEST)),
      ),
      ...edit('server.js', IMPORT, `import { deliveryProgress } from './src/delivery.js';\n${IMPORT}`),
      ...edit(
        'server.js',
        'return {\n',
        'const { share, missing } = deliveryProgress(cartTotal(lines));\n    return {\n',
      ),
      ...edit('server.js', TOTAL, `${TOTAL}\n      delivery: { share, missing: formatMoney(missing) },`),
      say('Added src/delivery.js with its test, and the field in server.js.'),
    ],
    [FRONTEND]: [
      ...edit(
        'public/index.html',
        '      </aside>',
        '        <label id="delivery"><span></span><progress value="0"></progress></label>\n      </aside>',
      ),
      ...edit('public/app.js', SHOW_TOTAL, SHOW_TOTAL + SHOW_BAR),
      ...edit('public/style.css', '#lines {', STYLE),
      say('The bar is under the total. Add two products to see it move.'),
    ],
  },
  lines: {
    author: [
      together(
        say('The server and the page share no file, so two agents can work at once.'),
        delegate('backend', BACKEND),
        delegate('frontend', FRONTEND),
      ),
      bash('node --test test/delivery.test.js'),
      commit('Show progress towards free delivery'),
      done('The basket now shows a bar, and what is missing.', {
        description: inTemplate({
          problem: 'Delivery is free from $30, and the page does not say so.',
          solution: '`/api/cart` tells how far the total has come, and the basket shows it as a bar with a sentence.',
          testing: '`node --test test/delivery.test.js` passes.',
          decisions: ['The bar shows for an empty basket too, which is when it has most to tell.'],
        }),
        visible: true,
        views: [
          {
            path: '/',
            caption: 'The basket, with coffee and honey',
            steps: [add('coffee'), add('honey'), { action: 'wait', selector: 'text=$20.75' }],
          },
        ],
      }),
    ],
    review: [reviewed('The rule is in src/ and tested, and the colours come from the variables.')],
  },
};
