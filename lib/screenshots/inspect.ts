// Checks of what a page shows. Callbacks passed to Playwright run in the page, and cannot use this file's variables.
import type { Page } from 'playwright-core';

/** Dev servers show these over a page that they served with status 200. */
const ERROR_OVERLAYS = [
  'vite-error-overlay',
  'nuxt-error-overlay',
  'nextjs-portal [data-nextjs-dialog]',
  'html#__next_error__',
  '#webpack-dev-server-client-overlay',
  '#react-refresh-overlay',
].join(',');

/** Room for a compiler's message and the lines that it quotes. */
const MAX_OVERLAY_CHARS = 1_000;

/** The text of a framework's error overlay, if one is showing. */
export async function errorOverlay(page: Page): Promise<string | undefined> {
  const [text] = await page.locator(ERROR_OVERLAYS).evaluateAll((overlays) =>
    overlays
      .filter((overlay) => overlay.checkVisibility())
      .map((overlay) => {
        const inside = overlay.shadowRoot ?? (overlay as HTMLIFrameElement).contentDocument;
        const parts = inside ? [...inside.children].filter((part) => part.checkVisibility()) : [overlay];
        // biome-ignore lint/performance/useDomNodeTextContent: only the text that shows is wanted, not styles and scripts
        return parts.map((part) => (part as HTMLElement).innerText).join('\n');
      }),
  );
  return text?.trim().slice(0, MAX_OVERLAY_CHARS);
}

/** Whether the page has any visible text, image or control. A background alone does not count. */
export function hasContent(page: Page): Promise<boolean> {
  return page.evaluate(() => {
    const elements = [...document.querySelectorAll('body, body *, :root:not(html)')];
    for (const element of elements) {
      for (const inner of element.shadowRoot?.querySelectorAll('*') ?? []) elements.push(inner);
      const showsSomething =
        element.matches('img, svg, canvas, video, iframe, embed, object, input, select, textarea, button') ||
        [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.textContent?.trim());
      const { width, height } = element.getBoundingClientRect();
      const isVisible = element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
      if (showsSomething && isVisible && width > 0 && height > 0) return true;
    }
    return false;
  });
}

/** Whether every pixel is the same, as when an overlay hides the content. The browser decodes the PNG. */
export function isOneColour(page: Page, png: Buffer): Promise<boolean> {
  return page.evaluate(async (base64) => {
    const image = await createImageBitmap(new Blob([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))]));
    const canvas = new OffscreenCanvas(image.width, image.height).getContext('2d');
    if (!canvas) throw new Error('The browser has no canvas to read the screenshot with');
    canvas.drawImage(image, 0, 0);
    const pixels = new Uint32Array(canvas.getImageData(0, 0, image.width, image.height).data.buffer);
    return pixels.every((pixel) => pixel === pixels[0]);
  }, png.toString('base64'));
}
