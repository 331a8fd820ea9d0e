import { createHash, createHmac, randomBytes } from 'node:crypto';

/** Receivers sign with the hex text of the secret's hash, so the stored key is as secret as the secret. */
export function newSecret(): { secret: string; signingKey: string } {
  const secret = `whsec_${randomBytes(32).toString('base64url')}`;
  return { secret, signingKey: createHash('sha256').update(secret).digest('hex') };
}

export function signatureOf(signingKey: string, body: string, unixTime: number): string {
  return `t=${unixTime},v1=${createHmac('sha256', signingKey).update(`${unixTime}.${body}`).digest('hex')}`;
}
