import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Json } from './hall.js';
import { ROOT } from './paths.js';

const read = (name: string): Json => JSON.parse(readFileSync(join(ROOT, 'lib', 'protocol', name), 'utf8'));

/** Ids, signatures, proofs of work and trust scores as the ANP2 reference relay computes them. */
export const eventVectors = read('event-vectors.json');
export const trustVectors = read('trust-vectors.json');

/** Roots, proofs and a checkpoint as an independent implementation computes them. */
export const merkleVectors = read('merkle-vectors.json');
