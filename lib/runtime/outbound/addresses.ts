// Which addresses the hall may dial for a user. No I/O.

import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';

type Address = ipaddr.IPv4 | ipaddr.IPv6;

export type Reach = 'public' | 'loopback' | 'private' | 'forbidden';

/** Where a connection is about to go. `host` is as the URL gave it, and `address` is what that resolved to. */
export interface Destination {
  host: string;
  port: number;
  address: string;
}

/** One item of OUTBOUND_ALLOW or OUTBOUND_DENY. */
export type Rule = (destination: Destination) => boolean;

export interface Policy {
  OUTBOUND_ALLOW: Rule[];
  OUTBOUND_DENY: Rule[];
}

// The last three are tunnels, whose IPv4 end is out of sight.
const FORBIDDEN_RANGES = ['linkLocal', 'unspecified', 'multicast', 'broadcast', '6to4', 'teredo', 'rfc6145'];
/** The cloud metadata services that are not link-local: Alibaba's, Azure's, Oracle's, and AWS's over IPv6. */
const METADATA_ADDRESSES = ['100.100.100.200', '168.63.129.16', '192.0.0.192', 'fd00:ec2::254'];
const GLOBAL_IPV6 = ipaddr.parseCIDR('2000::/3');
const NAT64 = ipaddr.parseCIDR('64:ff9b::/96');

const isWithin = (address: Address, range: [Address, number]): boolean =>
  address.kind() === range[0].kind() && address.match(range);

/** An IPv6 address that stands for an IPv4 one is judged as that one. */
function parse(text: string): Address {
  const address = ipaddr.process(text);
  return isWithin(address, NAT64) ? ipaddr.fromByteArray(address.toByteArray().slice(12)) : address;
}

export function reachOf(text: string): Reach {
  const address = parse(text);
  const range = address.range();
  if (FORBIDDEN_RANGES.includes(range) || METADATA_ADDRESSES.includes(address.toString())) return 'forbidden';
  if (range === 'loopback') return 'loopback';
  const isGlobal = address.kind() === 'ipv4' || isWithin(address, GLOBAL_IPV6);
  return range === 'unicast' && isGlobal ? 'public' : 'private';
}

/** Reads `loopback`, `private`, a CIDR range, or a host or address with an optional port or as an origin. */
export function parseRule(given: string): Rule | undefined {
  const text = given.toLowerCase();
  if (text === 'loopback' || text === 'private') return ({ address }) => reachOf(address) === text;
  if (ipaddr.isValidCIDR(text)) {
    const range = ipaddr.parseCIDR(text);
    return ({ address }) => isWithin(parse(address), range);
  }
  const [, scheme, name, port] =
    /^(?:(https?):\/\/)?([\w.-]+|\[[\da-f:.]+\])(?::(\d{1,5}))?\/?$/.exec(
      isIP(text) === 6 ? `[${text}]` : text,
    ) ?? [];
  if (name === undefined) return undefined;
  const wantedPort = Number(port ?? (scheme && (scheme === 'https' ? 443 : 80)));
  const wanted = name.replace(/^\[|\]$|\.$/g, '');
  const isHost: Rule = isIP(wanted)
    ? ({ address }) => parse(address).toString() === parse(wanted).toString()
    : ({ host }) => host.replace(/\.$/, '') === wanted;
  return (destination) => isHost(destination) && (!wantedPort || destination.port === wantedPort);
}

/** Why the destination may not be dialled, if it may not. `isGranted` says that an admin typed its origin. */
export function objectionTo(
  destination: Destination,
  policy: Policy,
  isGranted: boolean,
): string | undefined {
  const { host, port, address } = destination;
  const reach = reachOf(address);
  const matches = (rule: Rule) => rule(destination);
  if (reach === 'forbidden')
    return `${host} is a link-local or special address, which OUTBOUND_ALLOW cannot permit`;
  if (policy.OUTBOUND_DENY.some(matches)) return `${host} is blocked by OUTBOUND_DENY`;
  if (reach === 'public' || isGranted || policy.OUTBOUND_ALLOW.some(matches)) return undefined;
  return `${host} (port ${port}) is a ${reach} address: the operator can permit it with OUTBOUND_ALLOW`;
}
