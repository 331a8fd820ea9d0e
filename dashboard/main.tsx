import './styles/base.css';
import './styles/controls.css';
import './styles/shell.css';
import './styles/content.css';
import './styles/table.css';
import './styles/figures.css';
import { render } from 'preact';
import { reasonOf } from '#sdk/errors';
import { finishSignIn } from './core/provider-sign-in.js';
import { applyTheme } from './core/theme.js';
import { App } from './shell/app.js';
import { notify } from './ui/overlays.js';

applyTheme();

addEventListener('DOMContentLoaded', async () => {
  await finishSignIn().catch((error) => notify(reasonOf(error), 'bad'));
  render(<App />, document.body.appendChild(document.createElement('div')));
});
