import { linkTo, usePlace } from '../core/router.js';
import { useSession } from '../core/session.js';
import { Icon } from '../ui/icon.js';
import { SECTIONS } from './sections.js';

export const Brand = () => (
  <a class="brand" href={linkTo('')}>
    <img src="dashboard/icon.svg" alt="" width="28" height="28" /> Guildhall
  </a>
);

export function Menu({ isOpen }: { isOpen: boolean }) {
  const { section } = usePlace();
  const { identity, isAdmin } = useSession();
  const listed = SECTIONS.filter(({ group, adminOnly }) => group !== undefined && (isAdmin || !adminOnly));
  return (
    <aside class={isOpen ? 'menu open' : 'menu'}>
      <Brand />
      <nav aria-label="Sections">
        {listed.map(({ name, title, group }, index) => (
          <div key={name}>
            {group && group !== listed[index - 1]?.group && <p>{group}</p>}
            <a href={linkTo(name)} aria-current={name === section ? 'page' : undefined}>
              <Icon name={name} /> {title}
            </a>
          </div>
        ))}
      </nav>
      <a class="whoami named" href={linkTo('settings')}>
        <b>{identity ? (identity.user?.email ?? identity.token.name) : 'Sign in'}</b>
        <small>{identity ? `${identity.token.scope} scope` : 'Browsing as a visitor'}</small>
      </a>
    </aside>
  );
}
