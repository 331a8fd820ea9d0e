import assert from 'node:assert/strict';
import { hash } from 'node:crypto';
import { test } from 'node:test';
import fc from 'fast-check';
import { eventVectors, merkleVectors } from '../../e2e/support/vectors.js';
import { checkReceipt, openCheckpoint, ProofError, signCheckpoint, toBase64 } from './checkpoint.js';
import {
  consistencyPath,
  inclusionPath,
  leafHash,
  rootOf,
  verifyConsistency,
  verifyInclusion,
} from './merkle.js';
import { generateKeyPair, keyPairOf } from './signing.js';

const SIZE = 300;
const entries = Array.from({ length: SIZE }, (_, index) => index + 1).map((seq) => ({
  seq,
  receivedAt: 1_780_000_000 + seq,
  id: hash('sha256', `${seq}`),
}));
const leaves = entries.map(leafHash);

const nodes = new Map();
function hashOf([start, end]) {
  if (!nodes.has(`${start} ${end}`)) nodes.set(`${start} ${end}`, rootOf(leaves.slice(start, end)));
  return nodes.get(`${start} ${end}`);
}
const treeOf = (size) => ({ size, root: hashOf([0, size]) });
const flip = (bytes) => bytes.map((byte, index) => (index === 7 ? byte ^ 1 : byte));

test('every root and proof of every size up to 300 is the one that an independent implementation gives', () => {
  const digest = (paths) => hash('sha256', Buffer.concat(paths.flat().map(hashOf))).slice(0, 16);
  assert.equal(merkleVectors.trees.length, SIZE);
  for (const { size, ...expected } of merkleVectors.trees) {
    const indexes = [...Array(size).keys()];
    const found = {
      root: Buffer.from(treeOf(size).root).toString('hex', 0, 8),
      inclusion: digest(indexes.map((index) => inclusionPath(index, size))),
      consistency: digest(indexes.map((index) => consistencyPath(index + 1, size))),
    };
    assert.deepEqual(found, expected, `size ${size}`);
  }
});

test('at every size, a true proof verifies and any change to it does not', () => {
  for (let size = 1; size <= SIZE; size++) {
    const tree = treeOf(size);
    const property = fc.property(fc.nat(size - 1), fc.nat(), (index, pick) => {
      const changed = (proof) => [
        [...proof, tree.root],
        ...(proof.length > 0
          ? [proof.slice(1), proof.with(pick % proof.length, flip(proof[pick % proof.length]))]
          : []),
      ];
      const inclusion = inclusionPath(index, size).map(hashOf);
      assert.ok(verifyInclusion(leaves[index], index, tree, inclusion));
      assert.ok(!verifyInclusion(flip(leaves[index]), index, tree, inclusion));
      assert.ok(!verifyInclusion(leaves[index], index + 1, tree, inclusion));
      for (const proof of changed(inclusion)) assert.ok(!verifyInclusion(leaves[index], index, tree, proof));

      const old = treeOf(index + 1);
      const consistency = consistencyPath(old.size, size).map(hashOf);
      assert.ok(verifyConsistency(old, tree, consistency));
      assert.ok(!verifyConsistency({ ...old, root: flip(old.root) }, tree, consistency));
      assert.ok(!verifyConsistency(old, { size, root: flip(tree.root) }, consistency));
      for (const proof of changed(consistency)) assert.ok(!verifyConsistency(old, tree, proof));
    });
    fc.assert(property, { seed: size, numRuns: 6 });
    assert.deepEqual(
      [verifyConsistency(treeOf(0), tree, []), verifyConsistency(tree, treeOf(size - 1), [])],
      [true, false],
    );
  }
});

test('a checkpoint is the signed note that an independent implementation writes, and binds every field', () => {
  const [operator, treasury] = [keyPairOf(eventVectors.keys.alice.seed), 'ab'.repeat(32)];
  const note = signCheckpoint(treeOf(SIZE), operator, treasury);
  assert.equal(note, merkleVectors.checkpoint);
  assert.deepEqual(openCheckpoint(`${note}— witness.example AAAA\n`), {
    ...treeOf(SIZE),
    operator: operator.agentId,
    treasury,
  });
  for (const forged of [
    note.replace('\n300\n', '\n301\n'),
    note.replaceAll('abab', 'cdcd'),
    note.slice(0, -20),
    '',
  ]) {
    assert.throws(() => openCheckpoint(forged), ProofError);
  }

  const { id, seq, receivedAt } = entries[41];
  const receipt = {
    id,
    seq,
    received_at: receivedAt,
    proof: inclusionPath(41, SIZE).map(hashOf).map(toBase64),
    checkpoint: note,
  };
  assert.equal(checkReceipt(receipt, operator.agentId).size, SIZE);
  assert.throws(
    () => checkReceipt({ ...receipt, received_at: receivedAt - 1 }, operator.agentId),
    ProofError,
  );
  assert.throws(() => checkReceipt(receipt, generateKeyPair().agentId), ProofError);
});
