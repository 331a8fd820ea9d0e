import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { reasonOf } from '#sdk/errors';
import { Form } from './form.js';
import { closeDialog, notify, openDialog } from './overlays.js';

interface ActionProps {
  label: string;
  run(): Promise<unknown>;
  /** Said once it has worked. */
  done?: string;
  /** Asked first, for what cannot be undone. */
  confirm?: string;
  primary?: boolean;
}

/** A button that asks something of the hall, and says how it went. */
export function Action({ label, run, done, confirm, primary }: ActionProps) {
  const [isBusy, setBusy] = useState(false);
  const perform = () => run().then(() => done && notify(done));

  async function press() {
    if (confirm) {
      return openDialog(
        label,
        <Form submit={label} onSubmit={() => perform().then(closeDialog)}>
          <p>{confirm}</p>
        </Form>,
      );
    }
    if (isBusy) return;
    setBusy(true);
    await perform().catch((error) => notify(reasonOf(error), 'bad'));
    setBusy(false);
  }

  return (
    <button type="button" class={primary ? 'primary' : undefined} aria-disabled={isBusy} onClick={press}>
      {label}
    </button>
  );
}

interface OpenerProps {
  label: string;
  title?: string;
  primary?: boolean;
  children: ComponentChildren;
}

/** A button that shows its children in the dialog. */
export const Opener = ({ label, title = label, primary, children }: OpenerProps) => (
  <button type="button" class={primary ? 'primary' : undefined} onClick={() => openDialog(title, children)}>
    {label}
  </button>
);

export function showSecret(title: string, secret: string): void {
  openDialog(
    title,
    <div class="form">
      <p>Copy it now. It will not be shown again.</p>
      <pre class="secret">{secret}</pre>
      {isSecureContext && (
        <Action primary label="Copy" run={() => navigator.clipboard.writeText(secret)} done="Copied." />
      )}
    </div>,
  );
}
