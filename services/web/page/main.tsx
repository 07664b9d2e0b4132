import './styles/index.css';
import { render } from 'preact';
import { interceptLinks } from './lib/address.ts';
import { App } from './shell/app.tsx';

interceptLinks();
render(<App />, document.body);
