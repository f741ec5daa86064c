// Restores test/store/format-1/, which the release with store format 1 wrote against the stand-ins. Never edit it.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Variables } from '../../demo/stage.ts';
import { type Night, night } from '../support/night.ts';
import { withDatabase } from '../support/sql.ts';

const EPOCH_MS = /(?<![\w.])1\d{12}(?![\w.])/g;
const ISO_TIME = /\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?=(\.\d+)?Z)/g;

const readSaved = (name: string) => readFileSync(new URL(`format-1/${name}`, import.meta.url), 'utf8');

/** The state folder, GitHub and Linear as that release left them, and what its commands and routes answered. */
export async function savedNight(settings: Variables = {}) {
  const stage = await night({ settings: { LO_NOTIFY_COMMAND: 'cat >> alerts', LO_WEB_PORT: '0', ...settings } });
  const { savedAt, userIds } = JSON.parse(readSaved('night.json'));
  // All times are moved, so that the night has just ended and nothing in it has expired.
  const elapsedMs = Math.floor((Date.now() - savedAt) / 1000) * 1000;
  const read = (name: string) =>
    readSaved(name)
      .replace(EPOCH_MS, (time) => String(Number(time) + elapsedMs))
      .replace(ISO_TIME, (time) => new Date(Date.parse(`${time}Z`) + elapsedMs).toISOString().slice(0, time.length))
      .replaceAll('/stage/', `${stage.dir}/`)
      .replaceAll('https://github.example', stage.github.url)
      .replaceAll('https://linear.example', stage.linear.url);

  mkdirSync(stage.stateDir);
  withDatabase(stage.stateDir, (db) => db.exec(`BEGIN; ${read('store.sql')} COMMIT;`));
  writeFileSync(join(stage.stateDir, 'gate.log'), read('gate.log'));
  for (const user of stage.linear.workspace.users) user.id = userIds[user.name];
  restoreTickets(stage, read('tickets.jsonl'));
  restorePulls(stage, read('pulls.jsonl'));
  return { ...stage, answers: Object.fromEntries(parseLines(read('answers.jsonl'))) };
}

export function parseLines(text: string, reviver?: (name: string, value: any) => unknown): any[] {
  return text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line, reviver));
}

/** People are saved by name. */
function withUsers(find: (name: string) => object | undefined) {
  return (field: string, value: any) =>
    value && ['user', 'actor', 'assignee', 'creator'].includes(field) ? find(value) : value;
}

function restoreTickets({ linear, ticket }: Night, text: string) {
  const users = withUsers((name) => linear.workspace.users.find((user) => user.name === name));
  for (const { id, title, branchName, comments, attachments, ...fields } of parseLines(text, users)) {
    const issue = Object.assign(ticket(title, fields), { id, branchName });
    issue.attachments.push(...attachments.map((attachment) => ({ ...attachment, issue })));
    for (const { id, user, body, createdAt, parentId, reactions } of comments) {
      const parent = issue.comments.find((comment) => comment.id === parentId);
      Object.assign(linear.addComment(issue, user, body, { createdAt, parent }), { id, reactions });
      linear.workspace.ids.add(id);
    }
  }
}

function restorePulls({ github }: Night, text: string) {
  github.repository.git(['fast-import', '--quiet', '--force'], { input: readSaved('repository.fast-export') });
  github.repository.refresh();
  const users = withUsers((login) => github.users.find((user) => user.login === login));
  for (const { checks, ...pull } of parseLines(text, users)) {
    github.pulls.push({ requestedReviewers: [], ...pull });
    for (const { name, event, conclusion, log } of checks) github.addCheck(pull.head, { name, event, conclusion, log });
    github.lastIds.comment = Math.max(github.lastIds.comment, ...pull.comments.map(({ id }) => id));
  }
}
