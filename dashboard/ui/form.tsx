import type { ComponentChildren, InputHTMLAttributes } from 'preact';
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { reasonOf } from '#sdk/errors';

/** What was typed, by field name. */
export class Entries {
  constructor(
    readonly data: FormData,
    readonly initial: FormData,
  ) {}

  isChanged(name: string): boolean {
    return this.data.get(name) !== this.initial.get(name);
  }

  text(name: string): string {
    return `${this.data.get(name) ?? ''}`.trim();
  }

  optional(name: string): string | null {
    return this.text(name) || null;
  }

  list(name: string): string[] {
    return this.text(name)
      .split(',')
      .map((item) => item.trim())
      .filter(Boolean);
  }

  json(name: string): unknown {
    try {
      return JSON.parse(this.text(name));
    } catch (error) {
      throw new Error(`${name} is not JSON: ${reasonOf(error)}`);
    }
  }
}

interface FormProps {
  submit: string;
  onSubmit(entries: Entries): Promise<unknown>;
  children: ComponentChildren;
}

/** A refusal is shown in the form, which keeps what was typed. */
export function Form({ submit, onSubmit, children }: FormProps) {
  const [state, setState] = useState<{ isBusy?: boolean; failure?: string }>({});

  const [initial, setInitial] = useState(new FormData());
  const element = useRef<HTMLFormElement>(null);
  useLayoutEffect(() => setInitial(new FormData(element.current ?? undefined)), []);

  async function send(form: HTMLFormElement) {
    setState({ isBusy: true });
    try {
      await onSubmit(new Entries(new FormData(form), initial));
      setState({});
    } catch (error) {
      setState({ failure: reasonOf(error) });
    }
  }

  return (
    <form
      ref={element}
      class="form"
      onSubmit={(event) => {
        event.preventDefault();
        if (!state.isBusy) send(event.currentTarget);
      }}
    >
      {children}
      {state.failure && (
        <p class="notice bad" role="alert">
          {state.failure}
        </p>
      )}
      <button type="submit" class="primary" aria-disabled={state.isBusy}>
        {submit}
      </button>
    </form>
  );
}

interface FieldProps
  extends Pick<InputHTMLAttributes, 'required' | 'placeholder' | 'minLength' | 'min' | 'max'> {
  name: string;
  label: string;
  initial?: string | number | null | undefined;
  hint?: string;
  type?: 'text' | 'url' | 'number' | 'password';
  /** Makes it a menu. */
  options?: readonly string[];
  /** Makes it a box of this many lines. */
  rows?: number;
  half?: boolean;
}

export function Field({ label, initial, hint, type, options, rows, half, ...rest }: FieldProps) {
  const id = useId();
  const control = { ...rest, id, 'aria-describedby': hint && `${id}-hint`, autocomplete: 'off' };
  const defaultValue = `${initial ?? ''}`;
  // Held here, so that showing a refusal does not put the menu back.
  const [chosen, choose] = useState(initial ?? options?.[0]);
  return (
    <div class={half ? 'field half' : 'field'}>
      <label for={id}>{label}</label>
      {options && (
        <select {...control} value={chosen} onChange={(event) => choose(event.currentTarget.value)}>
          {options.map((option) => (
            <option key={option}>{option}</option>
          ))}
        </select>
      )}
      {rows && <textarea {...control} rows={rows} defaultValue={defaultValue} />}
      {!options && !rows && <input {...control} type={type} defaultValue={defaultValue} />}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

export const Checkbox = ({ name, label, initial }: { name: string; label: string; initial?: boolean }) => (
  <label class="checkbox">
    <input type="checkbox" name={name} defaultChecked={initial} /> {label}
  </label>
);
