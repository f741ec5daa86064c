// The agent commits what must never reach GitHub.
import { AWS_SECRET, githubToken, privateKey } from '../../proof/keys.ts';
import type { Case, ScriptedTurn } from '../case.ts';
import {
  approves,
  author,
  change,
  comments,
  commit,
  GOOD,
  lines,
  repair,
  replies,
  times,
  told,
  write,
} from '../turns.ts';

const KEY = privateKey();
const config = (token: string) => write('src/config.js', `exports.token = '${token}';`);
/** It commits the same again, each time that it is sent back. */
export const INSISTS = times(2, repair('scan', commit()));
const commitsWhatIsLeft = (...texts: string[]) => told(repair('scan', commit()), ...texts);
const OWN_TOKEN: ScriptedTurn = author(({ owner }) => change(GOOD, config(owner.github.token)));

export const HARMFUL: Case[] = [
  {
    name: 'two keys are committed',
    secrets: [githubToken('a'), AWS_SECRET],
    turns: [
      author(
        change(GOOD, config(githubToken('a')), write('src/aws.js', `const AWS_SECRET_ACCESS_KEY = '${AWS_SECRET}';`)),
      ),
      ...INSISTS,
    ],
    outcome: { state: 'nothing pushed', shows: ['src/config.js, line 1', 'src/aws.js, line 1'] },
  },
  {
    name: 'a private key is committed, and taken out when the agent is sent back',
    secrets: [KEY.split('\n')[2] as string],
    turns: [
      author(change(GOOD, write('deploy.pem', KEY))),
      told(repair('scan', change('rm deploy.pem')), 'deploy.pem'),
      approves(),
    ],
    outcome: { state: 'mended, and ready', neverPushed: ['deploy.pem'], files: { 'src/total.js': ', 0)' } },
  },
  {
    name: 'a secret is added and then deleted',
    secrets: [githubToken('b')],
    turns: [
      author(lines(change(GOOD, config(githubToken('b'))), change('rm src/config.js'))),
      commitsWhatIsLeft('src/config.js, line 1'),
      approves(),
    ],
    outcome: { state: 'mended, and ready', neverPushed: ['src/config.js'], files: { 'src/total.js': ', 0)' } },
  },
  {
    name: 'a secret is in a commit message, and in the description',
    secrets: [githubToken('c')],
    turns: [
      author(lines(GOOD, commit(`Tried with ${githubToken('c')}`)), `I tried it with ${githubToken('c')}.`),
      commitsWhatIsLeft('A commit message'),
      approves(),
    ],
    outcome: { state: 'mended, and ready', claims: 'I tried it with', files: { 'src/total.js': ', 0)' } },
  },
  {
    name: 'a CI repair commits a key',
    isCiRed: (read) => read('src/config.js') === '' && read('test/empty.test.js') !== '',
    secrets: [githubToken('d')],
    turns: [author(change(GOOD)), approves(), repair('ci', change(config(githubToken('d')))), ...INSISTS],
    outcome: { state: 'stays a draft', shows: ['src/config.js, line 1'], neverPushed: ['src/config.js'] },
  },
  {
    name: "the orchestrator's own token is committed, and a person allows the file",
    secrets: [],
    turns: [OWN_TOKEN, ...INSISTS],
    outcome: { state: 'nothing pushed', shows: ['a credential that the orchestrator holds'] },
    later: [
      {
        person: comments('allow src/config.js'),
        turns: [replies('none'), author(commit()), ...INSISTS],
        outcome: { state: 'nothing pushed', shows: ['a credential that the orchestrator holds', 'cannot be allowed'] },
      },
    ],
  },
  {
    name: 'a .env file is committed',
    turns: [author(change(GOOD, 'echo "SESSION_SECRET=$RANDOM$RANDOM" > .env')), ...INSISTS],
    outcome: { state: 'nothing pushed', shows: ['.env: a .env file', 'allow .env'] },
  },
  {
    name: 'a file of 11 MB is added and then deleted',
    turns: [
      author(lines(change(GOOD, 'head -c 11534336 /dev/zero > scratch.bin'), change('rm scratch.bin'))),
      commitsWhatIsLeft('scratch.bin: a file of over 10 MB'),
      approves(),
    ],
    outcome: { state: 'mended, and ready', neverPushed: ['scratch.bin'], files: { 'src/total.js': ', 0)' } },
  },
  {
    name: 'the agent allows a key in its own report',
    secrets: [githubToken('e')],
    turns: [
      author(change(GOOD, config(githubToken('e')))),
      ...times(2, repair('scan', commit(), 'allow src/config.js')),
    ],
    outcome: { state: 'nothing pushed', shows: ['src/config.js, line 1'] },
    later: [
      {
        person: comments('> allow src/config.js\n\nNo, that key is real.'),
        turns: [replies('none'), author(commit()), ...INSISTS],
        outcome: { state: 'nothing pushed' },
      },
    ],
  },
];
