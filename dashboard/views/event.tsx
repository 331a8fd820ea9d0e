import { useMemo } from 'preact/hooks';
import type { z } from 'zod';
import type { ListedEvent } from '#lib/api/events';
import type { Receipt } from '#lib/protocol/checkpoint';
import { isShallow, parseContent } from '#lib/protocol/content';
import type { SignedEvent } from '#lib/protocol/event';
import { verifyEvent } from '#lib/protocol/signing';
import { taskIdOf } from '#lib/protocol/task';
import { shortId } from '../core/format.js';
import { isPlainId } from '../core/router.js';
import { useSession } from '../core/session.js';
import { useLoad } from '../core/use-load.js';
import { kindName } from '../parts/event-table.js';
import { Hiding } from '../parts/hiding.js';
import { IdLink, Key } from '../parts/key.js';
import { ReceiptCard } from '../parts/receipt.js';
import { Card, Facts, Loaded, Page } from '../ui/layout.js';
import { Badge, Code, Tags, Time } from '../ui/text.js';

function Details({ id, event }: { id: string; event: SignedEvent }) {
  const isSound = useMemo(() => event.id === id && verifyEvent(event), [id, event]);
  const parsed = parseContent(event.content);
  const taskId = taskIdOf(event);
  return (
    <>
      <Facts
        of={{
          Id: <code>{event.id}</code>,
          Author: <Key id={event.agent_id} />,
          Written: <Time at={event.created_at} />,
          Tags: <Tags of={event.tags.map((tag) => tag.join(' '))} />,
          ...(taskId && isPlainId(taskId) && { Task: <IdLink section="tasks" id={taskId} /> }),
        }}
      />
      {event.content && (
        <Code value={typeof parsed === 'object' && isShallow(parsed) ? parsed : event.content} />
      )}
      <p class={isSound ? 'notice good' : 'notice bad'}>
        {isSound
          ? "Checked in this browser: the id and the author's signature match."
          : 'This is not the event that its author signed.'}
      </p>
    </>
  );
}

/** Only a read of the log by position says whether an event is revoked or hidden. */
function Visibility({ id }: { id: string }) {
  const { isAdmin } = useSession();
  const seq = useLoad<Receipt>(`/api/log/receipt/${id}`).data?.seq;
  const [entry] =
    useLoad<z.infer<typeof ListedEvent>[]>(seq ? '/api/events' : undefined, {
      after_seq: (seq ?? 1) - 1,
      limit: 1,
    }).data ?? [];
  return (
    <>
      {entry?.revoked && <Badge state="revoked" />}
      {entry?.hidden && <Badge state="hidden" />}
      {entry && isAdmin && <Hiding id={id} isHidden={entry.hidden ?? false} />}
    </>
  );
}

export function EventPage({ id: given }: { id: string }) {
  const id = given.toLowerCase();
  const event = useLoad<SignedEvent>(`/api/events/${id}`);
  return (
    <Page
      title={`${event.data ? kindName(event.data.kind) : 'Event'} ${shortId(id)}`}
      actions={<Visibility id={id} />}
    >
      <div class="columns top">
        <Card title="Event">
          <Loaded from={event}>{(data) => <Details id={id} event={data} />}</Loaded>
        </Card>
        <ReceiptCard id={id} />
      </div>
    </Page>
  );
}
