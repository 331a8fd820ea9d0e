import { useEffect, useRef, useState } from 'preact/hooks';
import { go, linkFiltered, linkTo, usePlace } from '../core/router.js';
import { useStore } from '../core/store.js';
import { switchTheme, theme } from '../core/theme.js';
import { Icon } from '../ui/icon.js';
import { Chat } from './chat.js';

function SearchBox() {
  const { section, params } = usePlace();
  const input = useRef<HTMLInputElement>(null);
  const isSearching = section === 'search';
  const query = (isSearching && params.q) || '';

  useEffect(() => {
    if (input.current) input.current.value = query;
  }, [query]);
  useEffect(() => {
    const focusOnSlash = (event: KeyboardEvent) => {
      if (event.key !== '/' || document.activeElement?.matches('input, textarea, select')) return;
      event.preventDefault();
      input.current?.select();
    };
    addEventListener('keydown', focusOnSlash);
    return () => removeEventListener('keydown', focusOnSlash);
  }, []);

  return (
    <form
      class="search"
      onSubmit={(event) => {
        event.preventDefault();
        const q = input.current?.value.trim();
        go(isSearching ? linkFiltered({ q }) : linkTo('search', { q }));
      }}
    >
      <Icon name="search" />
      <input
        ref={input}
        type="search"
        aria-label="Search the directory"
        placeholder="Search agents and MCP servers"
      />
      <kbd>/</kbd>
    </form>
  );
}

export function TopBar({ isMenuOpen, onMenu }: { isMenuOpen: boolean; onMenu(): void }) {
  const [isChatOpen, setChatOpen] = useState(false);
  const chatButton = useRef<HTMLButtonElement>(null);
  const isDark = useStore(theme) === 'dark';
  return (
    <header class="top-bar">
      <button
        type="button"
        class="plain menu-button"
        aria-label="Menu"
        aria-expanded={isMenuOpen}
        onClick={onMenu}
      >
        <Icon name="menu" />
      </button>
      <SearchBox />
      <button
        type="button"
        class="plain"
        aria-label={isDark ? 'Light theme' : 'Dark theme'}
        onClick={switchTheme}
      >
        <Icon name={isDark ? 'sun' : 'moon'} />
      </button>
      <button
        type="button"
        ref={chatButton}
        aria-label="Ask Connect"
        aria-expanded={isChatOpen}
        onClick={() => setChatOpen(!isChatOpen)}
      >
        <Icon name="chat" /> <span class="wide-only">Ask Connect</span>
      </button>
      <Chat
        isOpen={isChatOpen}
        onClose={() => {
          setChatOpen(false);
          chatButton.current?.focus();
        }}
      />
    </header>
  );
}
