import { render } from 'preact';
import { App } from './app.tsx';
import { storeTokenFromUrl } from './client.ts';
import './styles/base.css';
import './styles/frame.css';
import './styles/board.css';
import './styles/feed.css';
import './styles/timeline.css';
import './styles/tasks.css';
import './styles/report.css';

storeTokenFromUrl();
addEventListener('hashchange', storeTokenFromUrl);
render(<App />, document.body);
