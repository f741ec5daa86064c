// Format 1 wrote no `details` in its markers. For a pull request that it opened, they are recovered from the text.
import type { Details, PostedMarker, PublishedScreenshot } from '../domain/marker.ts';
import { readable } from '../text/markdown.ts';
import { readSection } from './body.ts';

/** Fills in the details of the markers that have none. */
export function withFormat1Details(markers: PostedMarker[], body: string): PostedMarker[] {
  return markers.map((marker) => (marker.details ? marker : { ...marker, details: detailsOf(marker, body) }));
}

function detailsOf(marker: PostedMarker, body: string): Details | undefined {
  const { text } = marker;
  switch (marker.kind) {
    case 'work':
      return { decisions: bulletsUnder('## Decisions', readSection(body, 'summary')) };
    case 'review': {
      const findings = [...text.matchAll(/^\d+\. (\*\*.+\*\*: .*(?:\n {3}.*)*)/gm)];
      return { findings: findings.map(([, finding = '']) => readable(finding.replace(/\n +/g, ' '))) };
    }
    case 'fix':
      return { left: bulletsUnder('Left:', text) };
    case 'screenshot':
      return marker.failed ? undefined : { screenshots: screenshotsIn(readSection(body, 'screenshots')) };
    case 'blocked':
    case 'finding':
    case 'parked':
      return { question: readable(text.replace(/^.*\n+/, '')) };
    default:
      return undefined;
  }
}

function bulletsUnder(heading: string, text: string): string[] {
  const list = new RegExp(`^${heading}\\n+((?:- .*\\n?)+)`, 'm').exec(text)?.[1] ?? '';
  return [...list.matchAll(/^- (.*)/gm)].map(([, line = '']) => readable(line));
}

function screenshotsIn(section: string): PublishedScreenshot[] {
  return section.split(/^(?=\*\*)/m).flatMap((view) => {
    const name = readable(/^\*\*(.+?)\*\* \(/.exec(view)?.[1] ?? '');
    const images = [...view.matchAll(/!\[(Before|After)\]\((https?:[^\s)]+)\)/g)];
    return images.map(([, when, url = '']) => ({ caption: `${when}: ${name}`, url, file: null }));
  });
}
