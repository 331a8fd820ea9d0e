import { SetupError } from '#lib/runtime/refusal';

export function chooseName<Name extends string>(given: string, names: readonly Name[]): Name {
  const name = names.find((candidate) => candidate === given);
  if (name === undefined) throw new SetupError(`"${given}" is not one of: ${names.join(', ')}`);
  return name;
}
