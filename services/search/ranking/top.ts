export interface Scored {
  key: string;
  score: number;
}

/** Best first. Keys break ties, so that every replica gives the same order. */
export const byScore = (a: Scored, b: Scored): number => b.score - a.score || (a.key < b.key ? -1 : 1);

/** Keeps the best few of what it is offered. */
export class Top {
  readonly items: Scored[] = [];

  constructor(
    readonly limit: number,
    /** Nothing under this can get in, so a hot loop need not offer it. It rises as the best fill up. */
    public floor = 0,
  ) {}

  offer(key: string, score: number): void {
    const { items, limit } = this;
    if (score < this.floor) return;
    const item = { key, score };
    let place = items.length;
    if (place === limit && byScore(item, items[--place] as Scored) > 0) return;
    for (; place > 0 && byScore(item, items[place - 1] as Scored) < 0; place--)
      items[place] = items[place - 1] as Scored;
    items[place] = item;
    if (items.length === limit) this.floor = (items[limit - 1] as Scored).score;
  }
}
