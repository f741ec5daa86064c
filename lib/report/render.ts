import { nameOf, pullName } from '../plan/actions.ts';
import { dollars, oneLine, printable } from '../text/format.ts';
import { fenced, paragraphs, plain, quote } from '../text/markdown.ts';
import { describeMachineWork } from './machine-wording.ts';
import type { Entry, Ready, Report } from './report.ts';
import { describeFailure, describeTrial, type TrialLine } from './trial-wording.ts';
import * as say from './wording.ts';

/** A finding or a decision. The pull request has the whole of it. */
const LINE_LIMIT = 400;

/** All that differs between the terminal and Markdown. Only `text`, `quote` and `output` are given other people's words. */
interface Style {
  text(words: string, limit?: number): string;
  quote(words: string): string;
  output(text: string): string;
  heading(level: 1 | 2, text: string): string;
  link(text: string, url: string | null): string;
  screenshot(caption: string, url: string): string;
}

const inUrl = (url: string): string => url.replace(/[()<>\s]/g, (one) => `%${one.charCodeAt(0).toString(16)}`);

export const TERMINAL: Style = {
  text: (words, limit = LINE_LIMIT) => oneLine(words, limit),
  quote: (words) => words.replace(/^/gm, '│ '),
  output: (text) => printable(text).replace(/^/gm, '│ '),
  heading: (_level, text) => text,
  link: (text, url) => (url ? `${text}  ${url}` : text),
  screenshot: (caption, url) => `${caption}  ${url}`,
};

export const MARKDOWN: Style = {
  text: (words, limit = LINE_LIMIT) => plain(oneLine(words, limit)),
  quote,
  output: fenced,
  heading: (level, text) => `${'#'.repeat(level)} ${text}`,
  link: (text, url) => (url ? `[${text}](${inUrl(url)})` : text),
  screenshot: (caption, url) => `![${caption}](${inUrl(url)})`,
};

export function renderReport(report: Report, style: Style): string {
  const { text, link } = style;
  const title = (entry: Entry): string =>
    link(text(`${nameOf(entry)}: ${entry.title}`), entry.prUrl ?? entry.ticketUrl);
  const item = (marker: string, first: string, ...rest: string[]): string =>
    [`${marker} ${first}`, ...rest].join('\n').replaceAll('\n', `\n${' '.repeat(marker.length + 1)}`);
  const withReason = (entry: Entry): string => item('-', title(entry), `- ${text(entry.reason)}`);
  const section = (name: keyof typeof say.HEADINGS, items: string[]): string | false =>
    items.length > 0 && paragraphs(style.heading(2, say.HEADINGS[name]), items.join('\n'));

  function showReady(one: Ready, index: number): string {
    const facts = [
      `${say.describeSize(one)}; ${say.describeProof(one)}; ${dollars(one.costUsd)}`,
      ...say.describeHold(one),
      ...say.describeStack(one),
      ...one.caveats.map((caveat) => `Look at: ${caveat}`),
      ...say.describeConflicts(one, report),
      ...describeFailure(one, report),
      ...one.findings.map((finding) => `Found: ${finding}`),
      ...one.left.map((finding) => `Left: ${finding}`),
      ...one.decisions.map((decision) => `Decided: ${decision}`),
    ].map((fact) => text(fact));
    const screenshots = one.pictures.map(({ caption, url }) => style.screenshot(text(caption), url));
    return item(`${index + 1}.`, title(one), ...[...facts, ...screenshots].map((line) => `- ${line}`));
  }

  const showTrialLine = ({ sentence, output }: TrialLine): string =>
    item('-', text(sentence, Infinity), ...(output ? [style.output(output)] : []));

  const questions = report.needsYou.map((one) => item('-', `${title(one)} (${one.stage})`, style.quote(one.question)));
  const created = report.created.map(
    (one) => `- ${link(text(`${one.label}: ${one.title}`), one.url)} (from ${text(pullName(one.pr, one.repoName))})`,
  );
  const proposed = report.proposedRules.map(({ rule, comments, repoName }) =>
    item(
      '-',
      text(rule),
      ...comments.map(({ author, pr, url }) => `- ${link(text(`${author} on ${pullName(pr, repoName)}`), url)}`),
    ),
  );
  const adoption = say.describeAdoption(report);
  const names = (entries: Entry[]): string[] => entries.map((entry) => `- ${title(entry)}`);
  return paragraphs(
    style.heading(1, `Morning report: ${text(say.describePeriod(report))}`),
    text(say.firstThing(report)),
    ...report.warnings.map((warning) => `Warning: ${text(warning.replace(/\.$/, ''))}.`),
    section('needsYou', questions),
    section('ready', report.ready.map(showReady)),
    say.describeNoConflicts(report),
    section('together', describeTrial(report).map(showTrialLine)),
    section(
      'heldBack',
      report.heldBack.map((one) => item('-', title(one), ...one.objections.map((line) => `- ${text(line)}`))),
    ),
    section('drafts', report.drafts.map(withReason)),
    section('queued', report.queued.map(withReason)),
    section('merged', names(report.merged)),
    section(say.createdSection(report), created),
    section('proposedRules', proposed),
    adoption && text(adoption),
    section(
      'machines',
      (report.machines ?? [])
        .map(describeMachineWork)
        .map(([first = '', ...kept]) => item('-', text(first), ...kept.map((line) => `- ${text(line)}`))),
    ),
    section('cost', [say.describeCost(report)]),
  );
}
