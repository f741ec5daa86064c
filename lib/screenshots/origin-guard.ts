import type { Browser } from 'playwright-core';

export interface OriginGuard {
  origin: string;
  /** The origin that a tab or a pop-up last tried to open. */
  blocked?: string;
}

/**
 * Lets the browser open documents from one origin only. Styles, scripts and API calls may come from anywhere, as
 * they do for a user; a frame from another origin stays empty, and is not reported.
 *
 * This uses the DevTools protocol, because Playwright's routing does not see redirects.
 */
export async function restrictToOrigin(browser: Browser, origin: string): Promise<OriginGuard> {
  const guard: OriginGuard = { origin };
  const session = await browser.newBrowserCDPSession();

  const allowOrBlock = async (requestId: string, frameId: string, url: URL): Promise<unknown> => {
    if (url.origin === origin) return session.send('Fetch.continueRequest', { requestId });
    const { targetInfos } = await session.send('Target.getTargets');
    if (targetInfos.some(({ targetId, type }) => targetId === frameId && type === 'page')) guard.blocked = url.origin;
    return session.send('Fetch.failRequest', { requestId, errorReason: 'Aborted' });
  };

  session.on('Fetch.requestPaused', ({ requestId, frameId, request }) => {
    // This fails only when the page has closed meanwhile, and its request with it.
    allowOrBlock(requestId, frameId, new URL(request.url)).catch(() => {});
  });
  await session.send('Fetch.enable', { patterns: [{ resourceType: 'Document' }] });
  return guard;
}
