// Runs on a worker thread. The votes arrive as text, so that the main thread never parses them.

import { computeTrust } from '#lib/protocol/trust';

type Row = [voter: string, target: string, score: number, createdAt: number, powBits: number | null];

export default function compute({
  votes,
  now,
}: {
  votes: string;
  now: number;
}): ReturnType<typeof computeTrust> {
  const rows: Row[] = JSON.parse(votes);
  return computeTrust(
    rows.map(([voter, target, score, created_at, pow_bits]) => ({
      voter,
      target,
      score,
      created_at,
      pow_bits,
    })),
    now,
  );
}
