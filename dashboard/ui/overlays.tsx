// What lies over the page: one dialog and one toast.

import type { ComponentChildren } from 'preact';
import { useEffect, useLayoutEffect, useRef } from 'preact/hooks';
import { Store, useStore } from '../core/store.js';
import { Icon } from './icon.js';

const TOAST_MS = 6000;

interface Shown {
  title: string;
  content: ComponentChildren;
}

const dialog = new Store<Shown | undefined>(undefined);
const toast = new Store<{ text: string; tone: 'good' | 'bad' } | undefined>(undefined);

export const openDialog = (title: string, content: ComponentChildren): void => dialog.set({ title, content });
export const closeDialog = (): void => dialog.set(undefined);
export const notify = (text: string, tone: 'good' | 'bad' = 'good'): void => toast.set({ text, tone });

addEventListener('hashchange', closeDialog);

/** The browser's own dialog holds the focus, closes on Escape, and gives the focus back. */
function Dialog({ shown }: { shown: Shown | undefined }) {
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    if (!shown) return element.current?.close();
    element.current?.showModal();
    element.current?.querySelector<HTMLElement>('input, select, textarea')?.focus();
  }, [shown]);
  return (
    <dialog ref={element} aria-label={shown?.title} onClose={() => element.current?.open || closeDialog()}>
      {shown && (
        <div key={shown.title}>
          <header>
            <h2>{shown.title}</h2>
            <button type="button" class="plain" aria-label="Close" onClick={closeDialog}>
              <Icon name="close" />
            </button>
          </header>
          {shown.content}
        </div>
      )}
    </dialog>
  );
}

export function Overlays() {
  const message = useStore(toast);
  useEffect(() => {
    const timer = setTimeout(() => toast.set(undefined), TOAST_MS);
    return () => clearTimeout(timer);
  }, [message]);
  return (
    <>
      <Dialog shown={useStore(dialog)} />
      <div class="toast" role="status">
        {message && <p class={`notice ${message.tone}`}>{message.text}</p>}
      </div>
    </>
  );
}
