import { Store } from './store.js';

const THEME_KEY = 'guildhall.theme';

export const theme = new Store(localStorage.getItem(THEME_KEY) === 'light' ? 'light' : 'dark');

export function applyTheme(): void {
  document.documentElement.dataset.theme = theme.value;
}

export function switchTheme(): void {
  theme.set(theme.value === 'dark' ? 'light' : 'dark');
  localStorage.setItem(THEME_KEY, theme.value);
  applyTheme();
}
