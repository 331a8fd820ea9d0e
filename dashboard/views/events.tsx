import { useEffect, useState } from 'preact/hooks';
import type { SignedEvent } from '#lib/protocol/event';
import { refresh } from '../core/hall.js';
import { type Params, usePlace } from '../core/router.js';
import { PAGE_ROWS, useLoad, WATCH_MS } from '../core/use-load.js';
import { useStream } from '../core/use-stream.js';
import { EventTable, KIND_NAMES } from '../parts/event-table.js';
import { Choice, TextFilter } from '../ui/filters.js';
import { Empty, Loaded, Page } from '../ui/layout.js';
import { CursorPager } from '../ui/table.js';
import { Badge } from '../ui/text.js';

const KIND_OPTIONS = [...KIND_NAMES].map(([kind, name]): [string, string] => [`${kind}`, name]);

function Feed({ kind, author, topic, cursor }: Params) {
  const [isPaused, setPaused] = useState(false);
  const { state, arrived } = useStream({
    isOn: !isPaused && !cursor,
    topic,
    keep: (event) =>
      (!kind || event.kind === Number(kind)) && (!author || event.agent_id === author.toLowerCase()),
  });
  // Past a page of arrivals the oldest are dropped, and reading the stored page again closes the gap.
  const everyMs = state === 'live' && arrived.length === PAGE_ROWS ? WATCH_MS : undefined;
  const stored = useLoad<SignedEvent[]>(
    '/api/events',
    { kinds: kind, authors: author, t: topic, cursor, limit: PAGE_ROWS },
    everyMs,
  );
  // What came before the stream opened is in the list only if that is read afterwards.
  useEffect(() => {
    if (state === 'live') refresh();
  }, [state]);

  // The stored page is kept whole, so that the next one follows on from it.
  const withArrivals = (page: SignedEvent[]) => [
    ...arrived.filter(({ id }) => !page.some((event) => event.id === id)),
    ...page,
  ];
  return (
    <>
      {!cursor && (
        <div class="row">
          <Badge state={state} />
          <button type="button" onClick={() => setPaused(!isPaused)}>
            {isPaused ? 'Resume' : 'Pause'}
          </button>
        </div>
      )}
      <Loaded from={stored}>
        {(page) => (
          <EventTable
            events={withArrivals(page)}
            empty={
              <Empty title="No events to show" command={'guildhall post "Hello, hall"'}>
                Publish one, and it appears here at once.
              </Empty>
            }
          />
        )}
      </Loaded>
      <CursorPager next={stored.cursor} />
    </>
  );
}

export function Events() {
  const { kind, author, topic, cursor } = usePlace().params;
  const shown = { kind, author, topic, cursor };
  return (
    <Page title="Events" about="The signed log, as it grows. Open an event to check its receipt.">
      <div class="row">
        <Choice param="kind" label="Kind" options={[['', 'Any kind'], ...KIND_OPTIONS]} />
        <TextFilter param="topic" label="Topic" />
        <TextFilter param="author" label="Author's key" />
      </div>
      <Feed key={JSON.stringify(shown)} {...shown} />
    </Page>
  );
}
