import './text.css';
import type { MarkedToken, Token, Tokens } from 'marked';
import { type ComponentChildren, h } from 'preact';
import { useMemo } from 'preact/hooks';
import { blocksOf } from '../../../../core/text/markdown.ts';
import { Icon } from '../ui/icon.tsx';
import { OutsideLink } from './link.tsx';
import { Terminal } from './terminal.tsx';

/** The parser is given one character reference at a time, which can hold no markup. */
function decoded(text: string): string {
  return text.replace(
    /&#?\w{1,32};/g,
    (reference) => new DOMParser().parseFromString(`<body>${reference}`, 'text/html').body.textContent,
  );
}

function list({ ordered, start, items }: Tokens.List) {
  const children = items.map(({ task, checked, tokens }) =>
    h(
      'li',
      { class: task ? 'to-do' : undefined },
      task && <Icon name={checked ? 'done' : 'ready'} tone="plain" label={checked ? 'Done' : 'To do'} />,
      nodesOf(tokens),
    ),
  );
  return ordered ? <ol start={start || 0}>{children}</ol> : <ul>{children}</ul>;
}

function table({ header, rows }: Tokens.Table) {
  const row = (cells: Tokens.TableCell[]) => (
    <tr>{cells.map((cell) => h(cell.header ? 'th' : 'td', { 'data-align': cell.align }, nodesOf(cell.tokens)))}</tr>
  );
  return (
    <table>
      <thead>{row(header)}</thead>
      <tbody>{rows.map(row)}</tbody>
    </table>
  );
}

function nodeOf(token: MarkedToken): ComponentChildren {
  switch (token.type) {
    case 'space':
    case 'def':
      return null;
    case 'paragraph':
      return <p>{nodesOf(token.tokens)}</p>;
    case 'heading':
      return h(token.depth <= 2 ? 'h3' : 'h4', null, nodesOf(token.tokens));
    case 'blockquote':
    case 'strong':
    case 'em':
    case 'del':
      return h(token.type, null, nodesOf(token.tokens));
    case 'br':
    case 'hr':
      return h(token.type, null);
    case 'list':
      return list(token);
    case 'table':
      return table(token);
    case 'code':
      return <Terminal text={token.text} />;
    case 'codespan':
      return <code>{token.text}</code>;
    case 'link':
      return <OutsideLink href={decoded(token.href)}>{nodesOf(token.tokens)}</OutsideLink>;
    case 'image':
      return <OutsideLink href={decoded(token.href)}>[image{token.text && `: ${token.text}`}]</OutsideLink>;
    case 'text':
      return token.tokens ? nodesOf(token.tokens) : decoded(token.text);
    case 'escape':
      return token.text;
    case 'html':
      return token.block === false ? token.raw : <p>{token.raw.trimEnd()}</p>;
    default:
      return token.raw;
  }
}

function nodesOf(tokens: Token[]): ComponentChildren {
  return (tokens as MarkedToken[]).map(nodeOf);
}

/** Anyone's Markdown. It never becomes a string of HTML: tags show as text, and images as links. */
export function Markdown({ text }: { text: string }) {
  return useMemo(() => <div class="prose">{nodesOf(blocksOf(text))}</div>, [text]);
}

/** One of Drover's own sentences, which are plain but for code spans. */
export function Sentence({ text }: { text: string }) {
  return (
    <span class="sentence">{text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? h('code', null, part) : part))}</span>
  );
}
