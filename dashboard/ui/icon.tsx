/** Strokes on a 24 by 24 grid. */
const PATHS = {
  overview: 'M4 4h7v9H4zM15 4h5v5h-5zM15 13h5v7h-5zM4 17h7v3H4z',
  agents: 'M5 9h14v10H5zM12 9V5M10 5h4M9.5 13v2M14.5 13v2M2 13v3M22 13v3',
  network: 'M11 12a4 4 0 1 1-8 0 4 4 0 0 1 8 0M11 12h10v4M17 12v3',
  mcp: 'M9 3v5M15 3v5M6 8h12v4a6 6 0 0 1-12 0zM12 18v3',
  health: 'M3 12h4l3-7 4 14 3-7h4',
  tasks: 'M4 4h4v16H4zM10 4h4v10h-4zM16 4h4v13h-4z',
  economy: 'M4 4v16h16M8 15l4-5 3 3 5-6',
  events: 'M5 5a14 14 0 0 1 14 14M5 11a8 8 0 0 1 8 8M5 18h1v1H5z',
  moderation: 'M5 21V4h13l-3 4.5 3 4.5H5',
  users: 'M16 8a4 4 0 1 1-8 0 4 4 0 0 1 8 0M4 21a8 6 0 0 1 16 0',
  tokens: 'M5 11h14v9H5zM8 11V8a4 4 0 0 1 8 0v3M12 15v1',
  webhooks: 'M21 3 3 10l8 3 3 8zM11 13l10-10',
  audit: 'M6 3h9l4 4v14H6zM10 12h5M10 16h5',
  settings: 'M4 7h16M4 17h16M9 4v6M15 14v6',
  search: 'M17 10.5a6.5 6.5 0 1 1-13 0 6.5 6.5 0 0 1 13 0M15.5 15.5 20 20',
  chat: 'M4 5h16v11H10l-4 4v-4H4z',
  sun: 'M16 12a4 4 0 1 1-8 0 4 4 0 0 1 8 0M12 2v2M12 20v2M2 12h2M20 12h2M5 5l1 1M18 18l1 1M5 19l1-1M18 6l1-1',
  moon: 'M20 14A8.5 8.5 0 1 1 10 4a7 7 0 0 0 10 10',
  menu: 'M4 6h16M4 12h16M4 18h16',
  close: 'M6 6l12 12M18 6 6 18',
};

export type IconName = keyof typeof PATHS;

export const Icon = ({ name }: { name: IconName }) => (
  <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
    <path d={PATHS[name]} />
  </svg>
);
