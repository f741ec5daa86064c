import type { Browser } from 'playwright-core';

export interface Fence {
  origin: string;
  /** The origin that a tab or a pop-up last tried to leave for. */
  refused?: string;
}

/**
 * Lets the browser open documents from one origin only. Styles, scripts and API calls may come from anywhere, as
 * they do for a user; a frame from elsewhere stays empty, and is not the page's fault.
 *
 * This speaks to the browser directly, because Playwright's own routing is not asked about redirects.
 */
export async function raiseFence(browser: Browser, origin: string): Promise<Fence> {
  const fence: Fence = { origin };
  const session = await browser.newBrowserCDPSession();

  const judge = async (requestId: string, frameId: string, url: URL): Promise<unknown> => {
    if (url.origin === origin) return session.send('Fetch.continueRequest', { requestId });
    const { targetInfos } = await session.send('Target.getTargets');
    if (targetInfos.some(({ targetId, type }) => targetId === frameId && type === 'page')) fence.refused = url.origin;
    return session.send('Fetch.failRequest', { requestId, errorReason: 'Aborted' });
  };

  session.on('Fetch.requestPaused', ({ requestId, frameId, request }) => {
    // This fails only when the page has closed meanwhile, and its request with it.
    judge(requestId, frameId, new URL(request.url)).catch(() => {});
  });
  await session.send('Fetch.enable', { patterns: [{ resourceType: 'Document' }] });
  return fence;
}
