import type { FunctionComponent } from 'preact';
import type { IconName } from '../ui/icon.js';
import { Overview } from '../views/overview.js';
import { Settings } from '../views/settings.js';

export interface Section {
  /** The first part of its address, and its icon. */
  name: IconName;
  title: string;
  /** Its heading in the menu. Without one it is not listed. */
  group?: string;
  adminOnly?: boolean;
  List: FunctionComponent;
  Detail?: FunctionComponent<{ id: string }>;
}

export const SECTIONS: Section[] = [
  { name: 'overview', title: 'Overview', group: '', List: Overview },
  { name: 'settings', title: 'Settings', group: 'Hall', List: Settings },
];
