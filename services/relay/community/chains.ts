// Reads a transfer from an Esplora API or an Ethereum JSON-RPC node.

import { z } from 'zod';
import type { Fields } from '#lib/protocol/content';

interface Transfer {
  isConfirmed: boolean;
  /** In the chain's smallest unit. */
  outputs: { to: string | undefined; amount: bigint }[];
}

export interface Chain {
  setting: 'BITCOIN_ESPLORA_URL' | 'ETHEREUM_RPC_URL';
  coin: string;
  decimals: number;
  unitField: string;
  hashPattern: RegExp;
  /** Undefined if the chain has no such transaction. */
  find(url: string, hash: string): Promise<Transfer | undefined>;
}

const TIMEOUT_MS = 10_000;

const EsploraTransaction = z.object({
  status: z.object({ confirmed: z.boolean() }),
  vout: z.array(z.object({ scriptpubkey_address: z.string().optional(), value: z.int() })),
});

const bitcoin: Chain = {
  setting: 'BITCOIN_ESPLORA_URL',
  coin: 'btc',
  decimals: 8,
  unitField: 'amount_sat',
  hashPattern: /^[0-9a-f]{64}$/i,
  async find(url, hash) {
    const response = await fetch(`${url}/tx/${hash}`, { signal: AbortSignal.timeout(TIMEOUT_MS) });
    if (response.status === 404) return undefined;
    const { status, vout } = EsploraTransaction.parse(await response.json());
    return {
      isConfirmed: status.confirmed,
      outputs: vout.map((out) => ({ to: out.scriptpubkey_address, amount: BigInt(out.value) })),
    };
  },
};

async function askEthereum<T>(
  url: string,
  method: string,
  hash: string,
  result: z.ZodType<T>,
): Promise<T | null> {
  const response = await fetch(url, {
    method: 'POST',
    headers: { 'Content-Type': 'application/json' },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method, params: [hash] }),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  return result.nullable().parse(((await response.json()) as Fields).result);
}

const ethereum: Chain = {
  setting: 'ETHEREUM_RPC_URL',
  coin: 'eth',
  decimals: 18,
  unitField: 'amount_wei',
  hashPattern: /^0x[0-9a-f]{64}$/i,
  async find(url, hash) {
    const [transaction, receipt] = await Promise.all([
      askEthereum(
        url,
        'eth_getTransactionByHash',
        hash,
        z.object({ to: z.string().nullish(), value: z.string() }),
      ),
      askEthereum(url, 'eth_getTransactionReceipt', hash, z.object({ status: z.string() })),
    ]);
    if (!transaction) return undefined;
    const output = { to: transaction.to ?? undefined, amount: BigInt(transaction.value) };
    // A reverted transaction moved nothing.
    return { isConfirmed: receipt !== null, outputs: receipt?.status === '0x1' ? [output] : [] };
  },
};

export const CHAINS = new Map([
  ['btc', bitcoin],
  ['bitcoin', bitcoin],
  ['eth', ethereum],
  ['ethereum', ethereum],
]);
