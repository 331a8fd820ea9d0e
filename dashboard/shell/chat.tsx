import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { TurnReply } from '#lib/api/connect';
import { reasonOf } from '#sdk/errors';
import { write } from '../core/hall.js';
import { Icon } from '../ui/icon.js';

const MAX_LINES = 200;

interface Line {
  id: number;
  from: 'you' | 'connect' | 'failure';
  text: string;
}

function Conversation({ isOpen }: { isOpen: boolean }) {
  const [lines, setLines] = useState<Line[]>([]);
  const [isBusy, setBusy] = useState(false);
  const sessionId = useRef<string>();
  const log = useRef<HTMLDivElement>(null);
  const input = useRef<HTMLInputElement>(null);

  const add = (from: Line['from'], text: string) =>
    setLines((old) => [...old, { id: (old.at(-1)?.id ?? 0) + 1, from, text }].slice(-MAX_LINES));

  async function say(text: string) {
    if (text) add('you', text);
    setBusy(true);
    try {
      const { result, metadata, status } = await write<TurnReply>(
        'POST',
        '/v1/agents/agennect-connect/tasks',
        {
          message: { role: 'user', parts: [{ type: 'text', text }] },
          context: { session_id: sessionId.current },
        },
      );
      sessionId.current = status.state === 'completed' ? undefined : metadata.session_id;
      add('connect', result.parts.map((part) => part.text).join('\n'));
    } catch (error) {
      add('failure', reasonOf(error));
    }
    setBusy(false);
  }

  useLayoutEffect(() => {
    if (!isOpen) return;
    input.current?.focus();
    if (lines.length === 0 && !isBusy) say('');
  }, [isOpen]);
  useLayoutEffect(() => log.current?.scrollTo(0, log.current.scrollHeight), [lines]);

  return (
    <>
      <div class="lines" role="log" ref={log}>
        {lines.map(({ id, from, text }) => (
          <p key={id} class={from}>
            {text}
          </p>
        ))}
      </div>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          const text = input.current?.value.trim();
          if (!text || isBusy) return;
          event.currentTarget.reset();
          say(text);
        }}
      >
        <input ref={input} aria-label="Message" placeholder="Find or register an agent…" autocomplete="off" />
        <button type="submit" class="primary" aria-disabled={isBusy}>
          Send
        </button>
      </form>
    </>
  );
}

/** Stays mounted while it is closed, so that the conversation goes on from any view. */
export function Chat({ isOpen, onClose }: { isOpen: boolean; onClose(): void }) {
  const [round, setRound] = useState(0);
  return (
    <section
      class="chat"
      aria-label="Connect"
      hidden={!isOpen}
      onKeyDown={({ key }) => key === 'Escape' && onClose()}
    >
      <header>
        <h2>Connect</h2>
        <button type="button" onClick={() => setRound(round + 1)}>
          Restart
        </button>
        <button type="button" class="plain" aria-label="Close" onClick={onClose}>
          <Icon name="close" />
        </button>
      </header>
      <Conversation key={round} isOpen={isOpen} />
    </section>
  );
}
