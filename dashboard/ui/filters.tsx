// Each filter is a parameter of the view's address.

import { words } from '../core/format.js';
import { go, linkFiltered, usePlace } from '../core/router.js';

interface FilterProps {
  param: string;
  label: string;
}

/** `options` maps each value to its name. The first, with the value '', is the default. */
export function Choice({ param, label, options }: FilterProps & { options: [string, string][] }) {
  const value = usePlace().params[param] ?? '';
  return (
    <select
      aria-label={label}
      value={value}
      onChange={(event) => go(linkFiltered({ [param]: event.currentTarget.value || undefined }))}
    >
      {options.map(([option, name]) => (
        <option key={option} value={option}>
          {name}
        </option>
      ))}
    </select>
  );
}

export const anyOf = (all: string, values: readonly string[]): [string, string][] => [
  ['', all],
  ...values.map((value): [string, string] => [value, words(value)]),
];

/** Applied on Enter, or on leaving the field. */
export function TextFilter({ param, label }: FilterProps) {
  const value = usePlace().params[param] ?? '';
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={label}
      ref={(input) => {
        if (input && input !== document.activeElement) input.value = value;
      }}
      onChange={(event) => go(linkFiltered({ [param]: event.currentTarget.value.trim() || undefined }))}
    />
  );
}

export const Toggle = ({ param, label }: FilterProps) => (
  <label class="checkbox">
    <input
      type="checkbox"
      checked={usePlace().params[param] === 'true'}
      onChange={(event) => go(linkFiltered({ [param]: event.currentTarget.checked ? 'true' : undefined }))}
    />{' '}
    {label}
  </label>
);

export const HoursChoice = () => (
  <Choice
    param="hours"
    label="Period"
    options={[
      ['', 'Last 24 hours'],
      ['168', 'Last 7 days'],
      ['720', 'Last 30 days'],
    ]}
  />
);
