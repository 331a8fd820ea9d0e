// A network key's credit and trust, shown on its own page and on that of the agent it is linked to.

import type { Statement } from '#lib/api/tasks';
import type { AgentTrust } from '#lib/api/trust';
import { count, plural, signed } from '../core/format.js';
import { usePlace } from '../core/router.js';
import { useLoad } from '../core/use-load.js';
import { Card, Empty, Loaded, Stat } from '../ui/layout.js';
import { CursorPager, Table } from '../ui/table.js';
import { Time } from '../ui/text.js';
import { IdLink, Key } from './key.js';

const ROWS = 10;

export function Standing({ id }: { id: string }) {
  const { params } = usePlace();
  const statement = useLoad<Statement>(`/v1/ledger/${id}`, { limit: ROWS, cursor: params.statement });
  const trust = useLoad<AgentTrust>(`/api/trust/${id}`, { limit: ROWS, cursor: params.votes });
  return (
    <>
      <div class="stats">
        <Stat label="Balance" value={count(statement.data?.balance)} note="credits" />
        <Stat label="Locked" value={count(statement.data?.locked)} note="in its open requests" />
        <Stat
          label="Verified tasks"
          value={count(statement.data?.verified_provider_tasks)}
          note="as the provider"
        />
        <Stat
          label="Trust"
          value={count(trust.data?.weighted_score)}
          note={trust.data && `from ${plural(trust.data.voter_count, 'voter')}`}
        />
      </div>
      <div class="columns">
        <Card title="Statement">
          <Loaded from={statement}>
            {({ entries }) => (
              <Table
                rows={entries}
                keyOf={({ seq, role, reversal }) => `${seq} ${role} ${reversal}`}
                empty={
                  <Empty title="No credit has moved">It moves when one of this key's tasks passes.</Empty>
                }
                columns={[
                  { title: 'Task', cell: ({ task_id }) => <IdLink section="tasks" id={task_id} /> },
                  { title: 'As', cell: ({ role, reversal }) => (reversal ? `${role}, reversed` : role) },
                  { title: 'When', cell: ({ received_at }) => <Time at={received_at} /> },
                  { title: 'Amount', numeric: true, cell: ({ amount }) => signed(amount) },
                  { title: 'Balance', numeric: true, cell: ({ balance }) => count(balance) },
                ]}
              />
            )}
          </Loaded>
          <CursorPager next={statement.cursor} param="statement" />
        </Card>
        <Card title="Trust votes">
          <Loaded from={trust}>
            {({ votes }) => (
              <Table
                rows={votes}
                keyOf={({ voter }) => voter}
                empty={<Empty title="No votes yet">Any key can cast one with an event of kind 6.</Empty>}
                columns={[
                  { title: 'Voter', cell: ({ voter }) => <Key id={voter} /> },
                  { title: 'When', cell: ({ created_at }) => <Time at={created_at} /> },
                  { title: 'Score', numeric: true, cell: ({ score }) => signed(score) },
                ]}
              />
            )}
          </Loaded>
          <CursorPager next={trust.cursor} param="votes" />
        </Card>
      </div>
    </>
  );
}
