// The test passes where PORT is set, as it is for an agent, and fails in CI. Later a person asks for a change.
import { bash, edit, say, together, write } from '../model/moves.ts';
import { answered, commit, done, reviewed } from '../script/results.ts';
import { inTemplate, type Story, testFile } from './story.ts';

const SOURCE = `/** The address of a product, for sharing. */
export function productLink(id) {
  return 'http://localhost:' + process.env.PORT + '/?product=' + encodeURIComponent(id);
}
`;
const TEST = "assert.match(productLink('honey'), /^http:\\/\\/localhost:\\d+\\/.*honey$/);";
const REQUEST = 'Please make it /#honey rather than /?product=honey. It is shorter on a label.';

const description = (example: string): object =>
  inTemplate({
    problem: 'The shelf labels need an address for each product.',
    solution: `\`productLink\` in \`src/links.js\` gives it, as in \`${example}\`.`,
    testing: '`node --test test/links.test.js` passes.',
  });

export const links: Story = {
  title: 'Give each product a link for its shelf label',
  description: 'The label printer needs a function from a product to its address.',
  lines: {
    author: [
      together(
        write('src/links.js', SOURCE),
        write('test/links.test.js', testFile('productLink', 'links', 'a link names its product', TEST)),
      ),
      bash('node --test test/links.test.js'),
      commit('Add links to products'),
      done('Added `productLink` and its test.', { description: description('/?product=honey') }),
    ],
    review: [bash('node --test test/links.test.js'), reviewed('The id is escaped, and the test passes here.')],
    ci: [
      together(
        say('The log shows localhost:undefined. CI sets no PORT.'),
        bash('env -u PORT node --test test/links.test.js'),
      ),
      ...edit('src/links.js', 'process.env.PORT', '(process.env.PORT ?? 3000)'),
      bash('env -u PORT node --test test/links.test.js'),
      commit('Link to port 3000 when PORT is not set'),
      done('CI sets no `PORT`. Links now fall back to 3000, as the server does.'),
    ],
    rework: [
      ...edit('src/links.js', '/?product=', '/#'),
      bash('node --test test/links.test.js'),
      commit('Shorten product links'),
      done('Links now end in `/#honey`.', { description: description('/#honey') }),
    ],
  },
  replies: { [REQUEST]: [answered({ answer: 'Agreed. I will change it to `/#honey`.', action: 'change' })] },
  whenReady({ github, teammate }, pull) {
    github.lineComment(pull, teammate.github, REQUEST, { path: 'src/links.js', line: 3 });
    return `comments on a line of #${pull.number}: "${REQUEST}"`;
  },
};
