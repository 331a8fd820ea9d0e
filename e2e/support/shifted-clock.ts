// Loaded into a hall with --import. gRPC reads the time in both ways, and its deadlines fail unless they agree.

const shiftMs = Number(new URL(import.meta.url).searchParams.get('ms'));
const realNow = Date.now;

Date.now = () => realNow() + shiftMs;
globalThis.Date = new Proxy(Date, {
  construct: (real, args, target) => Reflect.construct(real, args.length > 0 ? args : [Date.now()], target),
});
