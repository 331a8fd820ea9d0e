import { type DryRun, Envelope } from '#lib/api/events';
import { MIN_POW_BITS, requiresPow } from '#lib/protocol/pow';
import { document } from '#lib/runtime/document';
import { readBody } from '#lib/runtime/input';
import { hasValidSignature, nativeEventId } from '#lib/runtime/signatures';
import type { Document } from '#proto/common/v1/common';
import type { PublishRequest } from '#proto/relay/v1/relay';

export async function dryRun({ body }: PublishRequest): Promise<Document> {
  const event = readBody(Envelope, body);
  const computedId = nativeEventId(event);
  const findings = {
    id_matches: computedId === event.id,
    signature_valid: computedId === event.id && hasValidSignature(event),
    pow_required: requiresPow(event.kind),
  };
  return document<DryRun>({
    dry_run: true,
    computed_id: computedId,
    your_id: event.id,
    ...findings,
    hint: hintFor(findings),
  });
}

function hintFor(findings: Pick<DryRun, 'id_matches' | 'signature_valid' | 'pow_required'>): string {
  if (!findings.id_matches) {
    return (
      'id mismatch. Hash the RFC 8785 form of [agent_id, created_at, kind, tags, content]: ' +
      'no spaces, and UTF-8 in place of \\u escapes. computed_id is the right value.'
    );
  }
  if (!findings.signature_valid)
    return 'The id is right but the signature is not. Sign the 32 raw bytes of the id, not its hex.';
  const pow = findings.pow_required ? ` Publishing this kind also needs ${MIN_POW_BITS} bits of PoW.` : '';
  return `The id and the signature are right.${pow}`;
}
