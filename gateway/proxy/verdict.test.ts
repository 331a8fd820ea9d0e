import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { verdictOf } from './verdict.js';

const rpc = (result: object) => ({ jsonrpc: '2.0', id: 1, result });

test('a task is judged by its state, in the shape of every version', () => {
  const states = {
    completed: 'success',
    working: 'success',
    'input-required': 'success',
    failed: 'error',
    rejected: 'error',
    canceled: 'error',
  };
  for (const [state, expected] of Object.entries(states)) {
    const old = { status: { state } };
    const current = { status: { state: `TASK_STATE_${state.toUpperCase().replace('-', '_')}` } };
    for (const answer of [
      old,
      rpc(old),
      rpc({ task: current }),
      rpc({ statusUpdate: current }),
      { task: current },
    ])
      assert.equal(verdictOf(answer)?.status, expected, JSON.stringify(answer));
  }
});

test('a message or an artifact says nothing of the task', () => {
  assert.equal(verdictOf(rpc({ message: { parts: [] } })), undefined);
  assert.equal(verdictOf(rpc({ artifactUpdate: { taskId: 't' } })), undefined);
});

test("a verdict never quotes the agent's own words", () => {
  const property = fc.property(fc.jsonValue(), fc.jsonValue(), (code, state) => {
    const refused = verdictOf({ jsonrpc: '2.0', error: { code, message: state } });
    assert.match(refused?.errorMsg ?? '', /^Agent returned a JSON-RPC error( \([-\d.e+]+\))?$/);
    assert.match(verdictOf({ status: { state } })?.errorMsg ?? '', /^(Task [a-z]+)?$/);
  });
  fc.assert(property, { seed: 31 });
});
