// What is said of a layer that cannot go on as it is.
import type { Pull } from '../domain/pull.ts';
import { type Layer, layerOf, layersBelow } from './stack.ts';

export function describeRejection({ below }: Layer): string {
  return below.state === 'closed'
    ? `#${below.number} below it was closed without merging`
    : `the layer below it was merged into ${below.branch} after that branch was merged, so its changes never reached the base`;
}

/** Why it no longer fits its base, or null if it does. */
export function whyOutdated(layer: Layer | null): string | null {
  switch (layer?.state) {
    case 'behind':
      return `#${layer.below.number} below it has changed`;
    case 'landed':
      return `#${layer.below.number} below it was merged`;
    case 'moved':
      return `it no longer builds on #${layer.below.number}`;
    case 'rejected':
      return describeRejection(layer);
    default:
      return null;
  }
}

/** Why work on it would be wasted just now: something below it is not ready. */
export function whyWaitForBelow(pull: Pull, pulls: Pull[]): string | null {
  for (const lower of layersBelow(pull, pulls).reverse()) {
    const under = layerOf(lower, pulls);
    if (under?.state === 'rejected') return `${describeRejection(under)}, and #${lower.number} asks what to do`;
    if (lower.unreadable) return `#${lower.number} below it could not be read`;
    if (lower.isDraft || lower.state !== 'open') return `#${lower.number} below it is back in draft`;
  }
  return null;
}
