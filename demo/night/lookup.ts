// The pull request is ready, and then a person changes the same line on the base.
import { bash, edit, say, together, write } from '../model/moves.ts';
import { commit, done, reviewed } from '../script/results.ts';
import { inTemplate, type Story, testFile } from './story.ts';

const FILE = 'src/catalog.js';
const LINE = 'product.id === id)';
const TEST = "assert.equal(findProduct('HONEY')?.id, 'honey');";

export const lookup: Story = {
  title: 'Find products whatever the case of their id',
  description: 'The barcode scanner sends HONEY, and the basket drops it.',
  lines: {
    author: [
      ...edit(FILE, LINE, 'product.id === id.toLowerCase())'),
      write('test/catalog.test.js', testFile('findProduct', 'catalog', 'an id in capitals is found', TEST)),
      bash('node --test test/catalog.test.js'),
      commit('Ignore the case of product ids'),
      done('`findProduct` now ignores case.', {
        description: inTemplate({
          problem: 'The scanner sends ids in capitals, which match no product.',
          solution: '`findProduct` lowers the id before it compares.',
          testing: '`node --test test/catalog.test.js` passes.',
        }),
      }),
    ],
    review: [reviewed('Every id in the catalog is in lower case, so the one-line change is enough.')],
    conflict: [
      together(
        say('The base now trims the id on the same line. Both changes are wanted.'),
        bash(`git checkout --theirs ${FILE}`),
      ),
      ...edit(FILE, 'id.trim()', 'id.trim().toLowerCase()'),
      bash('node --test test/catalog.test.js'),
      commit('Merge main'),
      done('The base trims ids and this branch lowers them. The line now does both.'),
    ],
  },
  whenReady({ github, teammate }, pull) {
    const files = { [FILE]: github.readFile(github.base, FILE)?.replace(LINE, 'product.id === id.trim())') ?? null };
    github.commit({ branch: github.base, files, message: 'Trim product ids', user: teammate.github });
    return `pushes to ${github.base}, and changes the very line that #${pull.number} changes`;
  },
};
