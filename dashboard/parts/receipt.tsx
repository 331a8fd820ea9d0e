import { useState } from 'preact/hooks';
import type { LogInfo } from '#lib/api/events';
import { type Checkpoint, checkReceipt, type Receipt, toBase64 } from '#lib/protocol/checkpoint';
import { count, dateOf } from '../core/format.js';
import { read } from '../core/hall.js';
import { useLoad } from '../core/use-load.js';
import { Field, Form } from '../ui/form.js';
import { Card, Facts, Loaded } from '../ui/layout.js';
import { Code } from '../ui/text.js';

interface Proven {
  receipt: Receipt;
  checkpoint: Checkpoint;
}

const Proof = ({ receipt, checkpoint }: Proven) => (
  <>
    <p class="notice good" role="status">
      Checked in this browser: the operator has signed for this event as entry {count(receipt.seq)} of{' '}
      {count(checkpoint.size)}.
    </p>
    <Facts
      of={{
        Received: dateOf(receipt.received_at).toLocaleString(),
        'Merkle root': <code>{toBase64(checkpoint.root)}</code>,
      }}
    />
    <details>
      <summary>The receipt, to keep</summary>
      <Code value={receipt} />
    </details>
  </>
);

export function ReceiptCard({ id }: { id: string }) {
  const info = useLoad<LogInfo>('/api/log/info');
  const [proven, setProven] = useState<Proven>();

  async function check(operator: string) {
    setProven(undefined);
    // The id is our own, so that a sound receipt for some other event fails.
    const receipt = { ...(await read<Receipt>(`/api/log/receipt/${id}`)), id };
    setProven({ receipt, checkpoint: checkReceipt(receipt, operator) });
  }

  return (
    <Card title="Receipt">
      <p class="muted">
        Proof of the event's place and time in the log, which the hall cannot take back unnoticed.
      </p>
      <Loaded from={info}>
        {({ operator_agent_id }) => (
          <Form submit="Check the receipt" onSubmit={(entries) => check(entries.text('operator'))}>
            <Field
              required
              name="operator"
              label="Operator key"
              initial={operator_agent_id}
              hint="As the hall gives it. If you have it from elsewhere, paste that."
            />
          </Form>
        )}
      </Loaded>
      {proven && <Proof {...proven} />}
    </Card>
  );
}
