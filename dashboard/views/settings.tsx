import type { LogInfo } from '#lib/api/events';
import { count } from '../core/format.js';
import { HALL_URL, read } from '../core/hall.js';
import { type Identity, signOut, useSession } from '../core/session.js';
import { useLoad } from '../core/use-load.js';
import { SignIn } from '../parts/sign-in.js';
import { Action } from '../ui/actions.js';
import { Card, Facts, Loaded, Page } from '../ui/layout.js';
import { Badge } from '../ui/text.js';

const SignedIn = ({ identity }: { identity: Identity }) => (
  <Card title="Signed in">
    <Facts
      of={{
        User: identity.user?.email,
        Token: identity.token.name,
        Scope: <Badge state={identity.token.scope} />,
      }}
    />
    <div class="row">
      <Action label="Test the token" run={() => read('/v1/auth/me')} done="The hall accepts this token." />
      <Action label="Sign out" run={() => signOut(identity)} />
    </div>
  </Card>
);

export function Settings() {
  const { identity } = useSession();
  const info = useLoad<LogInfo>('/api/log/info');
  return (
    <Page title="Settings" about="Who you are here, and which hall this is.">
      <div class="columns">
        {identity ? (
          <SignedIn identity={identity} />
        ) : (
          <Card title="Sign in">
            <SignIn />
          </Card>
        )}
        <Card title="This hall">
          <Loaded from={info}>
            {({ operator_agent_id, treasury_agent_id, head_seq }) => (
              <Facts
                of={{
                  Address: HALL_URL,
                  'Operator key': <code>{operator_agent_id}</code>,
                  Treasury: <code>{treasury_agent_id}</code>,
                  'Log entries': count(head_seq),
                  API: <a href="docs">Reference</a>,
                }}
              />
            )}
          </Loaded>
        </Card>
      </div>
    </Page>
  );
}
