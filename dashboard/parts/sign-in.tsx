import { beginSignIn } from '../core/provider-sign-in.js';
import { signInWithToken, useSession } from '../core/session.js';
import { Action } from '../ui/actions.js';
import { Checkbox, Field, Form } from '../ui/form.js';

export function SignIn() {
  const { config } = useSession();
  return (
    <div class="stack">
      {config?.enabled && (
        <Action
          label={`Sign in with ${config.oidc ? new URL(config.oidc.issuer).host : 'Google'}`}
          run={() => beginSignIn(config)}
        />
      )}
      <Form
        submit="Use this token"
        onSubmit={(entries) => signInWithToken(entries.text('token'), entries.data.has('remember'))}
      >
        <Field
          name="token"
          label="Token"
          type="password"
          required
          hint="The operator's is ADMIN_TOKEN. When the hall starts, it prints where that is kept."
        />
        <Checkbox name="remember" label="Remember it on this device" />
      </Form>
    </div>
  );
}
