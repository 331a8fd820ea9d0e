/**
 * A direction, one signed byte to a dimension. That moves a cosine by about a thousandth and takes a
 * quarter of the room. Every index holds these same numbers, so all agree. All zeros is like nothing.
 */
export type Vector = Int8Array;

export function toVector(values: ArrayLike<number>): Vector {
  const vector = new Int8Array(values.length);
  let largest = 0;
  for (let index = 0; index < values.length; index++)
    largest = Math.max(largest, Math.abs(values[index] as number));
  if (largest === 0) return vector;
  for (let index = 0; index < values.length; index++)
    vector[index] = Math.round(((values[index] as number) * 127) / largest);
  return vector;
}

function dot(a: Vector, b: Vector): number {
  let sum = 0;
  for (let index = 0; index < a.length; index++) sum += (a[index] as number) * (b[index] as number);
  return sum;
}

/** 0 for a vector of zeros. */
export const inverseLength = (vector: Vector): number => 1 / (Math.sqrt(dot(vector, vector)) || Infinity);

export const cosine = (a: Vector, b: Vector): number => dot(a, b) * inverseLength(a) * inverseLength(b);
