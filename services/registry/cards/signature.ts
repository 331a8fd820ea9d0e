import canonicalize from 'canonicalize';
import { createLocalJWKSet, decodeProtectedHeader, flattenedVerify } from 'jose';
import { z } from 'zod';
import { log } from '#lib/runtime/log';
import type { Outbound } from '#lib/runtime/outbound/client';
import type { ImportedCard } from '../agents/record.js';

const MAX_SIGNATURES = 3;
const MAX_KEY_SET_BYTES = 64 * 1024;

const Signature = z.object({ protected: z.string(), signature: z.string() });

/** Members that the specification's canonical form keeps even when they are empty or false. */
const KEPT = new Set([
  ...['id', 'name', 'description', 'version', 'capabilities', 'skills', 'tags'],
  ...['defaultInputModes', 'defaultOutputModes', 'documentationUrl', 'iconUrl'],
  ...['streaming', 'pushNotifications', 'extendedAgentCard'],
]);

type Card = Record<string, unknown>;

/**
 * A card is verified when a key that its endpoint's own origin publishes has signed that endpoint.
 * A key from anywhere else would show only that somebody signed it, so no other is fetched.
 */
export async function checkSignature(
  outbound: Outbound,
  { signatures, ...card }: Card,
  endpoint: string | null,
  grants: string[],
): Promise<ImportedCard['signature']> {
  if (!Array.isArray(signatures) || signatures.length === 0) return 'unsigned';
  for (const given of signatures.slice(0, MAX_SIGNATURES)) {
    try {
      const signature = Signature.parse(given);
      const { jku = '' } = decodeProtectedHeader(signature);
      if (!endpoint || new URL(jku).origin !== new URL(endpoint).origin) continue;
      const { body } = await outbound.request(jku, { grants, maxBytes: MAX_KEY_SET_BYTES });
      const keys = createLocalJWKSet(JSON.parse(body.toString()));
      const payloads = (await signedForms(card)).map((form) => Buffer.from(form).toString('base64url'));
      await Promise.any(payloads.map((payload) => flattenedVerify({ ...signature, payload }, keys)));
      return 'verified';
    } catch (err) {
      log.debug({ err }, "a card's signature did not verify");
    }
  }
  return 'unverified';
}

/** The texts that a signer may have made of this card. Each includes the endpoint that we use. */
async function signedForms(card: Card): Promise<string[]> {
  const isDefault = (value: unknown) => ['""', '[]', 'false'].includes(JSON.stringify(value));
  const pruned = JSON.stringify(card, (name, value) =>
    isDefault(value) && !KEPT.has(name) ? undefined : value,
  );
  const forms = [card, JSON.parse(pruned)].map((form) => canonicalize(form) ?? '');
  // The official SDK signs only what 1.0 defines, which leaves out a flat card's `url`.
  if (!Array.isArray(card.supportedInterfaces) || card.supportedInterfaces.length === 0) return forms;
  const { canonicalizeAgentCard } = await import('@a2a-js/sdk');
  return [...forms, canonicalizeAgentCard(card as never)];
}
