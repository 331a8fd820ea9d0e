export type Purpose = 'query' | 'document';

/** Turns texts into vectors whose cosines say how alike they are. */
export interface Embedder {
  model: string;
  /** Below this cosine, meaning alone does not make a match. */
  minSimilarity: number;
  /** The most texts for one call. */
  batchSize: number;
  /** The most calls that queries may have under way. */
  concurrency: number;
  /** Gets ready, and gives a name that changes whenever vectors stop being comparable. */
  open(): Promise<string>;
  /** One vector for each text, in order. No text is blank. */
  embed(texts: string[], purpose: Purpose): Promise<ArrayLike<number>[]>;
}

/** The model is working, but will not take one of these texts. Trying it again would not help. */
export class RefusedText extends Error {}
