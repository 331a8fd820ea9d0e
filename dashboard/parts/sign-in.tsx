import { beginSignIn } from '../core/provider-sign-in.js';
import { linkTo } from '../core/router.js';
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
          hint="The operator's is ADMIN_TOKEN, by default in the file data/secrets/admin_token."
        />
        <Checkbox name="remember" label="Remember it on this device" />
      </Form>
    </div>
  );
}

export const SignInToAdd = () => (
  <a class="button" href={linkTo('settings')}>
    {useSession().identity ? 'Use a write token to add one' : 'Sign in to add one'}
  </a>
);
