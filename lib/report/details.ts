// Reads back what the jobs wrote on a pull request, which is where the truth lives.
import { readSection } from '../github/body.ts';
import type { Thread } from '../github/thread.ts';
import { historyOf } from '../plan/history.ts';
import { readable } from '../text/markdown.ts';

export interface Picture {
  caption: string;
  url: string;
  /** Its name under /api/pictures, while this machine still has it. */
  file: string | null;
}

export interface Details {
  findings: string[];
  /** The findings that the fix pass did not fix, and why. */
  left: string[];
  decisions: string[];
  pictures: Picture[];
}

export const NO_DETAILS: Details = { findings: [], left: [], decisions: [], pictures: [] };

/** `files` has the pictures that are kept here, by their captions. */
export function detailsOf({ pull, body }: Thread, files: Map<string, string>): Details {
  const { review, fixed } = historyOf(pull);
  const fix = fixed && review?.findings ? pull.markers.findLast(({ kind }) => kind === 'fix') : undefined;
  const findings = [...(review?.text ?? '').matchAll(/^\d+\. (\*\*.+\*\*: .*(?:\n {3}.*)*)/gm)];
  return {
    findings: findings.map(([, text = '']) => readable(text.replace(/\n +/g, ' '))),
    left: bulletsUnder('Left:', fix?.text ?? ''),
    decisions: bulletsUnder('## Decisions', readSection(body, 'summary')),
    pictures: picturesIn(readSection(body, 'screenshots'), files),
  };
}

function bulletsUnder(heading: string, text: string): string[] {
  const list = new RegExp(`^${heading}\\n+((?:- .*\\n?)+)`, 'm').exec(text)?.[1] ?? '';
  return [...list.matchAll(/^- (.*)/gm)].map(([, line = '']) => readable(line));
}

function picturesIn(section: string, files: Map<string, string>): Picture[] {
  return section.split(/^(?=\*\*)/m).flatMap((view) => {
    const name = readable(/^\*\*(.+?)\*\* \(/.exec(view)?.[1] ?? '');
    return [...view.matchAll(/!\[(Before|After)\]\((https?:[^\s)]+)\)/g)].map(([, when, url = '']) => {
      const caption = `${when}: ${name}`;
      return { caption, url, file: files.get(caption) ?? null };
    });
  });
}
