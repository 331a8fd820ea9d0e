import type { BinaryWriter } from '@bufbuild/protobuf/wire';
import type { Caller } from '#proto/transport/v1/transport';

/** Who a call is made for. Handlers pass it on to the calls that they make in turn. */
export interface Call extends Caller {
  /** Set by any service on the way that answered without catching up. */
  stale: boolean;
}

/** The call of background work, which has no client. */
export const ownCall = (): Call => ({ address: '', requestId: '', stale: false });

export interface Codec<Message> {
  encode(message: Message, writer: BinaryWriter): BinaryWriter;
  decode(bytes: Uint8Array): Message;
}

export interface Method {
  name: string;
  requestType: Codec<unknown>;
  responseType: Codec<unknown>;
}

/** A service definition generated from proto/. */
export interface Contract {
  name: string;
  methods: Record<string, Method>;
}

/** The methods of a contract. A service implements this type, and its clients have the same one. */
export type Api<C extends Contract> = {
  [Name in keyof C['methods']]: (
    request: ReturnType<C['methods'][Name]['requestType']['decode']>,
    call: Call,
  ) => Promise<ReturnType<C['methods'][Name]['responseType']['decode']>>;
};

export type Handler = (request: unknown, call: Call) => Promise<unknown>;

/** Builds every method of a contract in the same way. */
export function mapMethods<C extends Contract>(
  contract: C,
  build: (method: Method, key: string) => Handler,
): Api<C> {
  const entries = Object.entries(contract.methods).map(([key, method]) => [key, build(method, key)]);
  return Object.fromEntries(entries) as Api<C>;
}

export const handlerOf = (api: object, key: string): Handler =>
  (api as Record<string, Handler>)[key] as Handler;

/** One contract from two, for a service whose methods are declared in two files. */
export function combine<A extends Contract, B extends Contract>(first: A, second: B) {
  return {
    name: first.name,
    methods: { ...first.methods, ...second.methods } as A['methods'] & B['methods'],
  };
}
