import type { ServerResponse } from 'node:http';

/** Calls `action` when a response has been sent or its connection has closed, and perhaps for both. */
export function whenOver(res: ServerResponse, action: () => void): void {
  res.once('close', action);
  if (res.socket) return;
  // It is queued behind another on its connection, and would hear nothing if that closed.
  const { socket } = res.req;
  socket.setMaxListeners(0).once('close', action);
  res.once('close', () => socket.off('close', action));
}
