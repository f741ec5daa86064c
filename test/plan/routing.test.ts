import { describe, expect, test } from 'vitest';
import { chosenIn, namesInLines, routeOf, withoutRepositoryLines } from '../../lib/plan/routing.ts';
import { hints, routing } from './repositories.ts';

const CLAIMS = routing({ api: { projects: ['Billing'], labels: ['backend'] }, web: { teams: ['DES'] } }, 'docs');
const route = (own: object, others = {}, rules = CLAIMS) => routeOf('a', { a: hints(own), ...others }, rules);
const DESIGN = { name: 'Design', key: 'DES' };

describe('the first rule that speaks decides', () => {
  const parent = { p: hints({ label: 'ENG-9', labels: ['repo:web'] }) };
  test.each([
    ['label', ['web'], { labels: ['Repo: WEB'], lines: ['api'], project: 'Billing' }],
    ['line', ['api'], { lines: ['api'], parent: 'p', answer: ['web'] }],
    ['line', ['api'], { lines: ['https://github.com/acme/api.git'] }],
    ['line', ['api', 'web'], { lines: ['web', 'acme/api'] }],
    ['label', ['api', 'web'], { labels: ['repo:api', 'repo:web'] }],
    ['answer', ['api'], { answer: ['api'], labels: ['repo:typo'], parent: 'p' }],
    ['parent', ['web'], { parent: 'p', project: 'Billing' }],
    ['claim', ['api'], { project: 'billing', labels: ['area:backend'] }],
    ['claim', ['web'], { team: DESIGN }],
    ['default', ['docs'], { labels: ['bug'] }],
  ])('%s: %j for %j', (rule, names, own) => {
    expect(route(own, parent)).toMatchObject({ rule, names });
  });

  test("a parent's default does not outrank the child's claim, and a grandparent's label does", () => {
    const child = { parent: 'p', project: 'Billing' };
    expect(route(child, { p: hints() }).names).toEqual(['api']);
    expect(route(child, { p: hints({ parent: 'g' }), g: hints({ lines: ['web'] }) }).names).toEqual(['web']);
  });

  test('a cycle of parents ends', () => {
    expect(route({ parent: 'p' }, { p: hints({ parent: 'a' }) }).rule).toBe('default');
  });
});

test.each([
  [{ project: 'Billing', team: DESIGN }, 'api claims the project "Billing", but web claims the team "DES"'],
  [
    { labels: ['repo:apii'], project: 'Billing' },
    'its label names "apii", which is not one of the configured repositories',
  ],
  [{ lines: ['api', 'mobile'] }, 'its description names "mobile", which is not one of the configured repositories'],
  [{ parent: 'both' }, 'its parent ENG-9 belongs to api and web'],
])('it does not guess, even with a default: %j', (own, reason) => {
  const both = hints({ label: 'ENG-9', lines: ['api', 'web'] });
  expect(route(own, { both })).toEqual({ names: [], rule: null, reason });
});

test('without a default, a ticket that says nothing is asked about', () => {
  expect(route({}, {}, routing()).rule).toBeNull();
});

test.each([
  ['repo: api', ['api']],
  ['Intro\r\n\r\nRepo:api\r\nMore', ['api']],
  ['**Repo:** `api`', ['api']],
  ['* repository: api and web.', ['api', 'web']],
  ['repos: my\\_api, [docs.io](http://docs.io)', ['my_api', 'docs.io']],
  ['repo: <https://github.com/acme/api>', ['https://github.com/acme/api']],
  ['```yaml\n- repo: https://github.com/psf/black\n```\nrepo: web', ['web']],
  ['```\nrepo: never closed', []],
  ['> repo: api', []],
  ['The repo: it is slow', []],
  ['repo:\nweb', []],
])('the lines of %j name %j', (description, names) => {
  expect(namesInLines(description)).toEqual(names);
  expect(namesInLines(withoutRepositoryLines(description))).toEqual([]);
});

test.each([
  ['api', ['api']],
  ['@orchestrator repo: `WEB` please', ['web']],
  ["It's in api and web.", ['api', 'web']],
  ['both', ['api', 'web']],
  ['not api', null],
  ['api?', null],
  ['api or web', null],
  ['thanks', null],
])('the reply %j chooses %j', (body, names) => {
  expect(chosenIn(body, ['api', 'web'])).toEqual(names);
});
