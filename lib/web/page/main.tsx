import { render } from 'preact';
import { App } from './app.tsx';
import { takeTokenFromUrl } from './client.ts';
import './styles/base.css';
import './styles/markdown.css';
import './styles/frame.css';
import './styles/board.css';
import './styles/feed.css';
import './styles/timeline.css';
import './styles/tasks.css';
import './styles/report.css';

takeTokenFromUrl();
addEventListener('hashchange', takeTokenFromUrl);
render(<App />, document.body);
