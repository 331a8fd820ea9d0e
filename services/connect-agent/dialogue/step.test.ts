import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { decisionIn, wantedIn } from './intent.js';
import { promptOf } from './prompt.js';
import { type Dialogue, START, stateOf } from './state.js';
import { plainMove, ruledMove } from './step.js';

const moveOn = (dialogue: Dialogue, text: string) => plainMove(dialogue, text) ?? ruledMove(dialogue, text);

const said = fc.oneof(
  { weight: 3, arbitrary: fc.constant('A sentence that is long enough') },
  { weight: 3, arbitrary: fc.constantFrom('none', 'stdio', 'http://127.0.0.1/') },
  {
    weight: 3,
    arbitrary: fc.constantFrom('agent', 'mcp', 'yes', 'back', 'help', 'edit name', 'edit tools: a, b'),
  },
  { weight: 1, arbitrary: fc.string({ unit: 'binary' }) },
);

test('whatever was said, only a yes at the review creates, and cancel and help always work', () => {
  const reached = new Set<string>();
  fc.assert(
    fc.property(fc.array(said, { minLength: 30, maxLength: 60 }), (texts) => {
      let dialogue = START;
      for (const text of texts) {
        const move = moveOn(dialogue, text);
        reached.add(move.make);
        if (move.make === 'create')
          assert.deepEqual([stateOf(dialogue), decisionIn(text)], ['review', 'yes']);
        if (move.make === 'ask') dialogue = move.dialogue;
        assert.equal(moveOn(dialogue, 'Cancel!').make, 'cancel');
        const helped = moveOn(dialogue, 'help');
        assert.ok(helped.make === 'ask' && promptOf(helped.dialogue) === promptOf(dialogue));
      }
    }),
    { seed: 8, numRuns: 100 },
  );
  assert.ok(reached.has('create'));
});

test('a decision is a whole word without a reservation', () => {
  for (const text of ['y', 'Yes.', 'OK, go ahead', 'do it', 'Create it please', 'sure thing'])
    assert.equal(decisionIn(text), 'yes', text);
  for (const text of ['n', 'No!', 'no thanks', 'abort now']) assert.equal(decisionIn(text), 'no', text);
  for (const text of [
    'yikes',
    'now what',
    'go back one',
    'ok wait',
    'yes?',
    'create it, but don’t list it',
    'yé',
  ])
    assert.equal(decisionIn(text), undefined, text);
});

test('a search is told from a wish to register', () => {
  const wanted = (query, type = 'agent') => ({ query, type });
  assert.deepEqual(wantedIn('Hi, can you find me an agent that can book flights'), wanted('book flights'));
  assert.deepEqual(wantedIn('I need an MCP server for Postgres'), wanted('Postgres', 'mcp'));
  assert.deepEqual(wantedIn('who can review contracts?'), wanted('review contracts?'));
  assert.deepEqual(wantedIn('find agentic planners'), wanted('agentic planners'));
  for (const text of ['I need to register an agent', 'I need an agent registered', 'Findings Bot'])
    assert.equal(wantedIn(text), undefined, text);
});
