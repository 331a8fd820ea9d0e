import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { Book } from './book.js';
import { isFinal, STATUSES } from './task.js';

const HOUR = 3600;
const WEEK = 7 * 86_400;
const [OPERATOR, TREASURY, ...AGENTS] = [...'01abcdef'].map((digit) => digit.repeat(64));
const idAt = (seq) => `${seq}`.padStart(64, '9');

const agent = fc.constantFrom(...AGENTS, TREASURY);
const sometimes = (arbitrary, inEvery = 3) =>
  fc.oneof({ arbitrary, weight: 1 }, { arbitrary: fc.constant(undefined), weight: inEvery - 1 });
const often = (pairs) => fc.constantFrom(...pairs.flatMap(([value, weight]) => Array(weight).fill(value)));

const move = fc.record({
  kind: often([
    [50, 3],
    [51, 2],
    [52, 5],
    [53, 14],
    [54, 4],
    [55, 1],
    [2000, 1],
  ]),
  author: agent,
  byRequester: fc.boolean(),
  tasksBack: often([
    [0, 5],
    [1, 2],
    [2, 1],
  ]),
  wait: often([
    [0, 40],
    [1, 6],
    [HOUR, 3],
    [WEEK, 1],
  ]),
  amount: fc.constantFrom(0, 9, 10, 25, 1_000_000_000),
  deadlineIn: sometimes(fc.constantFrom(-1, 0, 1, HOUR)),
  verifiers: sometimes(fc.array(agent, { minLength: 1, maxLength: 5 })),
  providers: sometimes(fc.array(agent, { minLength: 1, maxLength: 4 }), 6),
  quorum: sometimes(fc.integer({ min: 0, max: 3 })),
  verdict: often([
    ['passed', 4],
    ['failed', 3],
    ['disputed', 1],
    [[], 1],
  ]),
  namesBack: sometimes(fc.nat(4), 4),
  yes: fc.boolean(),
});

function logOf(moves) {
  const log = [];
  let now = 1_000_000;
  for (const { kind, deadlineIn, verifiers, providers, quorum, ...m } of moves) {
    now += m.wait;
    const request = log.filter(({ event }) => event.kind === 50).at(-1 - m.tasksBack)?.event;
    const constraints = {
      verifiers,
      providers,
      quorum,
      deadline_unix: deadlineIn === undefined ? undefined : now + deadlineIn,
    };
    const content = {
      50: { constraints, reward: { amount: m.amount, payment_method: 'anp2_credit' } },
      53: { verdict: m.verdict },
      54: { disposition: m.yes ? 'release' : 'refund' },
      2000: { role: 'verifier', agent_id: m.author, active: m.yes },
    }[kind];
    const byRequester = kind >= 54 && m.byRequester && request?.agent_id;
    const named = m.namesBack === undefined ? [] : [['e', idAt(log.length - m.namesBack)]];
    const event = {
      id: idAt(log.length + 1),
      agent_id: kind === 2000 && m.byRequester ? OPERATOR : byRequester || m.author,
      kind,
      tags: kind === 50 ? [] : [['e', request?.id ?? idAt(0)], ...named],
      content: JSON.stringify(content ?? {}),
    };
    log.push({ seq: log.length + 1, receivedAt: now, event });
  }
  return log;
}

// The naive model: the written rules, one search of the whole log for each, with no state carried along.

const body = ({ event }) => JSON.parse(event.content);
const author = (entry) => entry?.event.agent_id;

function appointedAt(log, seq) {
  const made = log
    .filter((entry) => entry.event.kind === 2000 && author(entry) === OPERATOR && entry.seq < seq)
    .map(body);
  return [...AGENTS, TREASURY].filter((key) => made.findLast(({ agent_id }) => agent_id === key)?.active);
}

function leader(verdicts) {
  const counts = ['passed', 'failed', 'disputed'].map((name) => [
    name,
    verdicts.filter((verdict) => verdict === name).length,
  ]);
  counts.sort((a, b) => b[1] - a[1]);
  return { verdict: counts[0][1] === counts[1][1] ? 'disputed' : counts[0][0], votes: counts[0][1] };
}

function canChange(verdicts, unheard, outcome) {
  if (leader(verdicts).verdict !== outcome) return true;
  return (
    unheard > 0 &&
    ['passed', 'failed', 'disputed'].some((next) => canChange([...verdicts, next], unheard - 1, outcome))
  );
}

function modelTask(log, request, now) {
  const { constraints, reward } = body(request);
  const requester = author(request);
  const steps = (...kinds) =>
    log.filter(({ event }) => kinds.includes(event.kind) && event.tags[0][1] === request.event.id);
  const deadline = constraints.deadline_unix ?? request.receivedAt + WEEK;
  const listed = constraints.verifiers ?? appointedAt(log, request.seq);
  const panel =
    listed.length > 0 ? [...new Set(listed)].filter((key) => key !== requester && key !== TREASURY) : null;
  const quorum = Math.max(1, Math.min(constraints.quorum ?? 1, panel?.length ?? Infinity));
  const closed = (status, provider = null) => ({
    status,
    provider,
    requester,
    final: true,
    paid: 0,
    locked: 0,
    standing: 0,
  });
  const waiting = (status, provider, until) =>
    now > until
      ? closed('timed_out', provider)
      : { ...closed(status, provider), final: false, locked: reward.amount };

  const mayWin = (key) => !panel?.includes(key) && (constraints.providers?.includes(key) ?? true);
  const first = steps(51, 52, 55).find(
    (step) =>
      step.receivedAt <= deadline &&
      (step.event.kind === 55 ? author(step) === requester : mayWin(author(step))),
  );
  if (!first) return waiting('pending', null, deadline);
  if (first.event.kind === 55) return closed('cancelled');
  const provider = author(first);
  const result = steps(52).find((step) => author(step) === provider && step.receivedAt <= deadline);
  if (!result) return waiting('accepted', provider, deadline);

  const namesOther = (step) =>
    steps(52).some((other) => other !== result && other.event.id === step.event.tags[1]?.[1]);
  const ballots = steps(53)
    .filter((step) => step.seq > result.seq && typeof body(step).verdict === 'string' && !namesOther(step))
    .filter(
      (step) =>
        ![requester, provider, TREASURY].includes(author(step)) && (panel?.includes(author(step)) ?? true),
    )
    .filter((step, index, all) => all.findIndex((other) => author(other) === author(step)) === index);
  const verdictsTo = (count) => ballots.slice(0, count).map((step) => body(step).verdict);
  const deciding = ballots.findIndex((_, index) => leader(verdictsTo(index + 1)).votes >= quorum);
  if (deciding === -1 || ballots[deciding].receivedAt > result.receivedAt + WEEK) {
    return waiting('completed', provider, result.receivedAt + WEEK);
  }

  const finalAt = ballots[deciding].receivedAt + HOUR;
  const isCertain = (count) =>
    panel !== null && !canChange(verdictsTo(count), panel.length - count, leader(verdictsTo(count)).verdict);
  let count = deciding + 1;
  let since = ballots[deciding].seq;
  for (; count < ballots.length && !isCertain(count) && ballots[count].receivedAt <= finalAt; count++) {
    if (leader(verdictsTo(count + 1)).verdict !== leader(verdictsTo(count)).verdict)
      since = ballots[count].seq;
  }
  const outcome = leader(verdictsTo(count)).verdict;
  const isLabelled = (disposition) =>
    steps(54).some(
      (step) => step.seq > since && author(step) === requester && body(step).disposition === disposition,
    );
  const vouches = (step) => {
    const appointed = appointedAt(log, step.seq);
    return body(step).verdict === 'passed' && (appointed.length === 0 || appointed.includes(author(step)));
  };
  const paid = outcome === 'passed' ? reward.amount : 0;
  const status = {
    passed: isLabelled('release') ? 'paid' : 'verified',
    failed: isLabelled('refund') ? 'refunded' : 'verified',
    disputed: 'disputed',
  }[outcome];
  const standing = Number(paid > 0 && provider !== requester && ballots.slice(0, count).some(vouches));
  return { ...closed(status, provider), final: now > finalAt || isCertain(count), paid, standing };
}

function modelAccount(tasks, key) {
  const sum = (value) => tasks.reduce((total, task) => total + value(task), 0);
  const fee = (task) => Math.floor(task.paid / 10);
  const when = (holds, value) => (holds ? value : 0);
  return {
    balance: sum(
      (t) =>
        when(t.provider === key, t.paid - fee(t)) +
        when(key === TREASURY, fee(t)) -
        when(t.requester === key, t.paid),
    ),
    locked: sum((t) => when(t.requester === key, t.locked)),
    verifiedProviderTasks: sum((t) => when(t.provider === key, t.standing)),
  };
}

function replay(log, now, tickEvery = Infinity) {
  const book = new Book(OPERATOR, TREASURY);
  const changes = log.flatMap((entry) => [
    ...(entry.seq % tickEvery === 0 ? book.passTime(entry.receivedAt) : []),
    ...book.apply(entry),
  ]);
  book.passTime(now);
  return { book, lines: changes.flatMap(({ lines }) => lines) };
}

test('the fold and the journal agree with a naive model, however often the clock is read', () => {
  const seen = new Set();
  const histories = fc.array(move, { minLength: 10, maxLength: 80, size: 'max' });
  const property = fc.property(
    histories,
    fc.constantFrom(0, HOUR, WEEK + 1),
    fc.integer({ min: 1, max: 5 }),
    (moves, later, tickEvery) => {
      const log = logOf(moves);
      const now = log.at(-1).receivedAt + later;
      const { book, lines } = replay(log, now);
      const expected = log
        .filter(({ event }) => event.kind === 50)
        .map((request) => modelTask(log, request, now));

      assert.deepEqual(
        [...book.tasks.values()].map((task) => [task.status, task.provider, isFinal(task)]),
        expected.map((task) => [task.status, task.provider, task.final]),
      );
      for (const key of [...AGENTS, TREASURY]) {
        const account = book.accounts.get(key) ?? { balance: 0, locked: 0, verifiedProviderTasks: 0 };
        assert.deepEqual(account, modelAccount(expected, key));
        assert.equal(
          lines.filter(({ agentId }) => agentId === key).reduce((sum, { amount }) => sum + amount, 0),
          account.balance,
        );
      }
      assert.equal(
        [...book.accounts.values()].reduce((sum, { balance }) => sum + balance, 0),
        0,
      );

      const rebuilt = replay(log, now, tickEvery);
      assert.deepEqual(
        [rebuilt.book.tasks, rebuilt.book.accounts, rebuilt.lines],
        [book.tasks, book.accounts, lines],
      );

      for (const { status } of expected) seen.add(status);
      if (lines.some(({ isReversal }) => isReversal)) seen.add('reversal');
    },
  );
  fc.assert(property, { seed: 5, numRuns: 1500 });
  assert.deepEqual(seen, new Set([...STATUSES, 'reversal']), 'the histories should reach every status');
});
