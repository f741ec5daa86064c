import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { type ApiError, request } from './client.ts';

/** A page of the feed may ask for dozens at once, through a tunnel. */
const LOAD_MS = 30_000;

const WITHOUT_IMAGE = { loading: '', gone: 'No longer kept', failed: 'Could not load it. Try again' };

type Image = { url: string } | keyof typeof WITHOUT_IMAGE;

/** A thumbnail that opens at full size. The image is fetched first, because an `img` cannot send the token. */
export function Screenshot({ file, caption }: { file: string; caption: string }): VNode {
  const [image, setImage] = useState<Image>('loading');
  const [tries, setTries] = useState(0);
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => {
    const loading = load(file);
    setImage('loading');
    loading.then(setImage);
    return () => void loading.then((loaded) => typeof loaded === 'object' && URL.revokeObjectURL(loaded.url));
  }, [file, tries]);
  return (
    <figure class="screenshot">
      {typeof image === 'object' ? (
        <button type="button" onClick={() => dialog.current?.showModal()}>
          <img src={image.url} alt={caption} onError={() => setImage('failed')} />
        </button>
      ) : (
        <button type="button" disabled={image !== 'failed'} onClick={() => setTries(tries + 1)}>
          {WITHOUT_IMAGE[image]}
        </button>
      )}
      <figcaption>{caption}</figcaption>
      <dialog ref={dialog} aria-label={caption}>
        <button type="button" aria-label="Close" onClick={() => dialog.current?.close()}>
          {typeof image === 'object' && <img src={image.url} alt="" />}
        </button>
      </dialog>
    </figure>
  );
}

function load(file: string): Promise<Image> {
  return request(`/pictures/${encodeURIComponent(file)}`, { signal: AbortSignal.timeout(LOAD_MS) })
    .then(async (response) => ({ url: URL.createObjectURL(await response.blob()) }))
    .catch(({ status }: ApiError) => (status === 404 ? 'gone' : 'failed'));
}
