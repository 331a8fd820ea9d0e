import { useEffect, useErrorBoundary, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { AuthConfig } from '#lib/api/registry-access';
import { reasonOf } from '#sdk/errors';
import { keepToken, token } from '../core/hall.js';
import { type Place, usePlace } from '../core/router.js';
import { type Identity, SessionContext, useSession } from '../core/session.js';
import { useStore } from '../core/store.js';
import { useLoad } from '../core/use-load.js';
import { SignIn } from '../parts/sign-in.js';
import { Card, Empty, Page } from '../ui/layout.js';
import { notify, Overlays } from '../ui/overlays.js';
import { Brand, Menu } from './menu.js';
import { SECTIONS } from './sections.js';
import { TopBar } from './top-bar.js';

/** How soon the page notices a revoked token, or a registry that is back. */
const RECHECK_MS = 30_000;

function View({ section, id }: Place) {
  const { isAdmin } = useSession();
  const [error] = useErrorBoundary();
  const found = SECTIONS.find(({ name }) => name === section);
  if (error) return <Empty title="This view could not be shown">{reasonOf(error)}</Empty>;
  if (!found) return <Page title="No such page" about="Choose one from the menu." />;
  if (found.adminOnly && !isAdmin) {
    return (
      <Page title={found.title} about="Only an admin can see this.">
        <Card title="Sign in as an admin">
          <SignIn />
        </Card>
      </Page>
    );
  }
  return id && found.Detail ? <found.Detail id={id} /> : <found.List />;
}

function Frame() {
  const place = usePlace();
  const address = `${place.section}/${place.id}`;
  const [isMenuOpen, setMenuOpen] = useState(false);
  const main = useRef<HTMLElement>(null);
  const shown = useRef(address);

  // A new view starts at its top, for the eye and for the keyboard.
  useLayoutEffect(() => {
    if (shown.current === address) return;
    shown.current = address;
    setMenuOpen(false);
    main.current?.focus();
    scrollTo(0, 0);
  }, [address]);

  return (
    <div class="frame">
      <button type="button" class="skip" onClick={() => main.current?.focus()}>
        Skip to the content
      </button>
      <TopBar isMenuOpen={isMenuOpen} onMenu={() => setMenuOpen(!isMenuOpen)} />
      <Menu isOpen={isMenuOpen} />
      <main ref={main} tabIndex={-1}>
        <View key={address} {...place} />
      </main>
    </div>
  );
}

const Door = () => (
  <main class="door">
    <Brand />
    <Card title="This hall is private">
      <SignIn />
    </Card>
  </main>
);

function Session() {
  const config = useLoad<AuthConfig>('/v1/auth/config', {}, RECHECK_MS);
  const me = useLoad<Identity>(token.value && '/v1/auth/me', {}, RECHECK_MS);
  useEffect(() => {
    if (me.error?.status !== 401) return;
    keepToken(undefined);
    notify('Your token has expired or was revoked. Sign in again.', 'bad');
  }, [me.error]);

  // With the registry down nobody can be told apart, but the other services' views still work.
  if (!(config.data || config.error) || (token.value && !(me.data || me.error))) return null;
  return (
    <SessionContext.Provider value={{ config: config.data, identity: me.data }}>
      {config.data?.private && !me.data ? <Door /> : <Frame />}
    </SessionContext.Provider>
  );
}

/** Keyed by the token, so that nothing loaded with one is left for the next. */
export const App = () => (
  <>
    <Session key={useStore(token) ?? ''} />
    <Overlays />
  </>
);
