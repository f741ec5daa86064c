// Markdown that an agent wrote. Marked only parses it: the elements are made here, so none comes from the text.
import { Marked, type MarkedToken, type Token, type Tokens } from 'marked';
import type { ComponentChildren, VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { Link } from './components.tsx';

/** With these two tokenizers off, HTML is ordinary text. */
const marked = new Marked({ breaks: true, tokenizer: { html: () => undefined, tag: () => undefined } });

/** Anything that is nested deeper is shown as it was written. */
const MAX_DEPTH = 12;
const ENTITIES: Record<string, string> = { '&lt;': '<', '&gt;': '>', '&amp;': '&', '&quot;': '"', '&nbsp;': '\u00a0' };

export function Markdown({ text }: { text: string }): VNode {
  const elements = useMemo(() => {
    try {
      return render(marked.lexer(text), 0);
    } catch {
      // Thousands of nested quotes overflow the parser's stack.
      return text;
    }
  }, [text]);
  return <div class="markdown">{elements}</div>;
}

function render(tokens: Token[], depth: number): ComponentChildren {
  return tokens.map((token) => (depth > MAX_DEPTH ? token.raw : element(token as MarkedToken, depth)));
}

function element(token: MarkedToken, depth: number): ComponentChildren {
  const inside = ({ tokens }: { tokens: Token[] }): ComponentChildren => render(tokens, depth + 1);
  switch (token.type) {
    case 'space':
    case 'def':
      return null;
    case 'text':
      if (token.tokens) return render(token.tokens, depth + 1);
      return visible(token.text).replace(/&\w+;/g, (entity) => ENTITIES[entity] ?? entity);
    case 'escape':
      return token.text;
    case 'paragraph':
      return <p>{inside(token)}</p>;
    case 'heading':
      return <h5>{inside(token)}</h5>;
    case 'blockquote':
      return <blockquote>{inside(token)}</blockquote>;
    case 'strong':
      return <strong>{inside(token)}</strong>;
    case 'em':
      return <em>{inside(token)}</em>;
    case 'del':
      return <del>{inside(token)}</del>;
    case 'codespan':
      return <code>{visible(token.text)}</code>;
    case 'code':
      return <pre>{visible(token.text)}</pre>;
    case 'br':
      return <br />;
    case 'hr':
      return <hr />;
    case 'checkbox':
      return token.checked ? '☑ ' : '☐ ';
    case 'list': {
      const items = token.items.map((item, index) => <li key={index}>{inside(item)}</li>);
      return token.ordered ? <ol start={Number(token.start)}>{items}</ol> : <ul>{items}</ul>;
    }
    case 'table':
      return table(token, inside);
    case 'link':
      return link(token, inside(token));
    case 'image':
      return link(token, `Image: ${token.text}`);
    default:
      return token.raw;
  }
}

/** Without the zero-width spaces that keep a text from mentioning anyone on GitHub. */
const visible = (text: string): string => text.replaceAll('\u200b', '');

/** Only the address is a link, so a link always shows where it leads. */
function link({ href, text }: Tokens.Link | Tokens.Image, words: ComponentChildren): ComponentChildren {
  const address = <Link to={href}>{href}</Link>;
  if (text === href) return address;
  // An e-mail address or www.example.com, to which Marked has added a scheme.
  return href === `mailto:${text}` || href === `http://${text}` ? text : [words, ' (', address, ')'];
}

function table({ header, rows }: Tokens.Table, inside: (cell: Tokens.TableCell) => ComponentChildren): VNode {
  return (
    <table>
      <tbody>
        {[header, ...rows].map((cells, row) => (
          <tr key={row}>
            {cells.map((cell, column) =>
              row === 0 ? <th key={column}>{inside(cell)}</th> : <td key={column}>{inside(cell)}</td>,
            )}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
