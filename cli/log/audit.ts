import { hash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Balances, Proof } from '#lib/api/transparency';
import type { Book } from '#lib/protocol/book';
import { fromBase64 } from '#lib/protocol/checkpoint';
import { sameHash, TreeHasher, verifyConsistency, verifyInclusion } from '#lib/protocol/merkle';
import type { Http, Query } from '../../sdk/typescript/src/http.js';
import { HOME } from '../client/home.js';
import { Exit, Session } from '../client/session.js';
import { fetchCheckpoint, logPages, progress, readCheckpoint, type SignedCheckpoint } from './hall-log.js';
import { Difference, leafOf, Replay, readEntry } from './replay.js';

const BALANCES_PER_PAGE = 10_000;

export async function audit(
  given: Session,
  url: string | undefined,
  options: { operator?: string },
): Promise<void> {
  const session = url ? new Session({ ...given.options, url }) : given;
  const { http } = session.hall;
  const path = join(HOME, 'checkpoints', hash('sha256', http.url).slice(0, 32));
  const saved = existsSync(path) ? readCheckpoint(readFileSync(path, 'utf8'), path) : undefined;
  const checkpoint = await fetchCheckpoint(http);
  const { operator, treasury, size } = checkpoint;

  try {
    if (options.operator && options.operator.toLowerCase() !== operator)
      throw new Difference(`the hall's operator is ${operator}`);
    const book = await replayLog(session, checkpoint, saved);
    const accounts = await compareBalances(http, book, size);
    keep(path, checkpoint);
    session.print(
      {
        ok: true,
        operator,
        treasury,
        entries: size,
        tasks: book.tasks.size,
        accounts,
        extends: saved?.size ?? null,
      },
      `The hall's story holds: ${size} entries, ${book.tasks.size} tasks, ${accounts} balances.`,
      `Operator ${operator}`,
      saved
        ? `The log extends the ${saved.size} entries of your last audit.`
        : 'This was your first audit of it. The next one will be held to this.',
    );
  } catch (error) {
    if (!(error instanceof Difference)) throw error;
    // Two signed checkpoints that disagree are proof for anyone else.
    keep(`${path}.failed`, checkpoint);
    session.print(
      { ok: false, difference: error.message },
      `Audit failed: ${error.message}.`,
      `The signed checkpoints are kept in ${path}*`,
    );
    process.exitCode = Exit.rejected;
  }
}

function keep(path: string, { note }: SignedCheckpoint): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileSync(`${path}.tmp`, note, { flush: true });
  renameSync(`${path}.tmp`, path);
}

async function replayLog(
  session: Session,
  checkpoint: SignedCheckpoint,
  saved: SignedCheckpoint | undefined,
): Promise<Book> {
  const { http } = session.hall;
  if (saved && (saved.operator !== checkpoint.operator || saved.treasury !== checkpoint.treasury)) {
    throw new Difference(
      `at your last audit the operator was ${saved.operator} and the treasury ${saved.treasury}`,
    );
  }
  if (saved && saved.size > checkpoint.size)
    throw new Difference(`the log has shrunk from ${saved.size} entries to ${checkpoint.size}`);

  const replay = new Replay(checkpoint);
  const { tree } = replay;
  const report = progress((line) => session.note(line), 'Checked', checkpoint.size);
  let extendsSaved = !saved?.size;
  for await (const page of logPages(http, checkpoint.size)) {
    for (const served of page) {
      replay.add(served);
      if (tree.size === saved?.size) extendsSaved = sameHash(tree.root, saved.root);
    }
    report(tree.size);
  }
  if (tree.size < checkpoint.size)
    throw new Difference(`seq ${tree.size + 1} is missing: the checkpoint covers ${checkpoint.size} entries`);
  if (!sameHash(tree.root, checkpoint.root)) throw new Difference(await firstUnsigned(http, checkpoint));
  if (!extendsSaved)
    throw new Difference(
      `the history has forked: its first ${saved?.size} entries are not those that the hall signed at your last audit`,
    );
  return replay.book;
}

/** Reads the log again, asking for a proof after each page, to find the first entry that the checkpoint does not cover. */
async function firstUnsigned(http: Http, checkpoint: SignedCheckpoint): Promise<string> {
  const { size } = checkpoint;
  const prove = async (what: string, query: Query) =>
    (await http.request<Proof>('GET', `/api/log/proof/${what}`, { query })).proof.map(fromBase64);
  const tree = new TreeHasher();
  for await (const page of logPages(http, size)) {
    const entries = page.map((served, index) => readEntry(served, tree.size + index + 1));
    for (const entry of entries) tree.add(leafOf(entry));
    if (verifyConsistency(tree, checkpoint, await prove('consistency', { from: tree.size, to: size })))
      continue;
    for (const entry of entries) {
      if (
        verifyInclusion(
          leafOf(entry),
          entry.seq - 1,
          checkpoint,
          await prove('inclusion', { seq: entry.seq, size }),
        )
      )
        continue;
      return `seq ${entry.seq} (${entry.event.id}) is not the entry that the checkpoint has there: it was moved, replaced or re-timed`;
    }
  }
  return 'the entries do not hash to the root of the checkpoint';
}

async function compareBalances(http: Http, book: Book, atSeq: number): Promise<number> {
  const reported = new Map<string, number>();
  for await (const { balances } of http.pages<Balances>('/v1/ledger', {
    at_seq: atSeq,
    limit: BALANCES_PER_PAGE,
  })) {
    for (const { agent_id, balance } of balances) reported.set(agent_id, balance);
  }
  for (const agentId of [...new Set([...reported.keys(), ...book.accounts.keys()])].sort()) {
    const [said, derived] = [reported.get(agentId) ?? 0, book.accounts.get(agentId)?.balance ?? 0];
    if (said !== derived)
      throw new Difference(
        `the hall gives ${agentId} a balance of ${said} at seq ${atSeq}, but the log gives ${derived}`,
      );
  }
  return book.accounts.size;
}
