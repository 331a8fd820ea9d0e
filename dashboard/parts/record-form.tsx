// What the forms and buttons of agents and MCP servers share.

import type { ComponentChildren } from 'preact';
import { write } from '../core/hall.js';
import { go, linkTo } from '../core/router.js';
import { Action } from '../ui/actions.js';
import { type Entries, Form } from '../ui/form.js';
import { closeDialog, notify } from '../ui/overlays.js';

/** Both the API's path and the dashboard's section. */
type Collection = 'agents' | 'mcp';
type Fields = Record<string, unknown>;

export async function create(collection: Collection, path: '' | '/import', body: unknown): Promise<void> {
  const { id } = await write<{ id: string }>('POST', `/v1/${collection}${path}`, body);
  closeDialog();
  notify('Registered.');
  go(linkTo(`${collection}/${id}`));
}

interface RecordFormProps {
  collection: Collection;
  /** Of the record that is edited. Without one, a new record is made. */
  id: string | undefined;
  read(entries: Entries): Fields;
  children: ComponentChildren;
}

export function RecordForm({ collection, id, read, children }: RecordFormProps) {
  // An untouched field is not sent: that could undo another person's edit, or split a tag that holds a comma.
  async function save(entries: Entries) {
    const changes = Object.entries(read(entries)).filter(([name]) => entries.isChanged(name));
    await write('PUT', `/v1/${collection}/${id}`, Object.fromEntries(changes));
    closeDialog();
    notify('Saved.');
  }
  return (
    <Form
      submit={id ? 'Save' : 'Register'}
      onSubmit={id ? save : async (entries) => create(collection, '', read(entries))}
    >
      {children}
    </Form>
  );
}

export const Activation = ({
  collection,
  id,
  isActive,
}: {
  collection: Collection;
  id: string;
  isActive: boolean;
}) => (
  <Action
    label={isActive ? 'Deactivate' : 'Activate'}
    run={() => write('PUT', `/v1/${collection}/${id}`, { status: isActive ? 'inactive' : 'active' })}
    done={isActive ? 'Deactivated.' : 'Activated.'}
  />
);
