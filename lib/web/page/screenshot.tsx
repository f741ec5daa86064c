import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { request } from './client.ts';

/** A thumbnail that opens at full size. The image is fetched first, because an `img` cannot send the token. */
export function Screenshot({ file, caption }: { file: string; caption: string }): VNode {
  const [url, setUrl] = useState<string | null>();
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => {
    const loading = request(`/pictures/${encodeURIComponent(file)}`)
      .then(async (response) => URL.createObjectURL(await response.blob()))
      .catch(() => null);
    loading.then(setUrl);
    return () => void loading.then((loaded) => loaded && URL.revokeObjectURL(loaded));
  }, [file]);
  return (
    <figure class="screenshot">
      <button type="button" disabled={!url} onClick={() => dialog.current?.showModal()}>
        {url ? <img src={url} alt={caption} /> : url === null && 'No longer kept'}
      </button>
      <figcaption>{caption}</figcaption>
      <dialog ref={dialog} aria-label={caption}>
        <button type="button" aria-label="Close" onClick={() => dialog.current?.close()}>
          {url && <img src={url} alt="" />}
        </button>
      </dialog>
    </figure>
  );
}
