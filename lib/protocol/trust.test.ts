import assert from 'node:assert/strict';
import { test } from 'node:test';
import { trustVectors as vectors } from '../../e2e/support/vectors.js';
import { computeTrust } from './trust.js';

// The last graph is about repeats and self-votes, which never reach computeTrust. The e2e suite covers them.
for (const { name, votes, expected } of vectors.graphs.filter(
  ({ name }) => name !== 'repeat-zero-and-self-votes',
)) {
  test(`trust on the graph "${name}" is the reference's, but for its PoW factor`, () => {
    const { agents, iterations } = computeTrust(votes, vectors.now);
    const targets = Object.entries(expected.agents).filter(([, { voter_count }]) => voter_count > 0);
    assert.deepEqual([iterations, agents.length], [expected.iterations, targets.length]);
    for (const [id, want] of targets) {
      const got = agents.find(({ agent_id }) => agent_id === id);
      const damped = { ...got, weighted_score: got.weighted_score * got.sybil_factor_pow };
      for (const field of ['weighted_score', 'raw_score', 'voter_count', 'sybil_factor_pow']) {
        assert.ok(
          Math.abs(damped[field] - want[field]) <= vectors.tolerance,
          `${id}.${field} is ${damped[field]}`,
        );
      }
    }
  });
}
