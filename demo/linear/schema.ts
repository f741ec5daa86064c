import { buildSchema, type GraphQLSchema } from 'graphql';
import { schemaSource } from '../schema-source.ts';

const BUILT_IN_SCALARS = ['ID', 'String', 'Boolean', 'Int', 'Float'];

/** A declaration of the form `type Name = Parent & { … };`. */
interface Shape {
  parents: string[];
  body: string;
}

let built: GraphQLSchema | undefined;

/** Linear's official schema. No package ships it, but the SDK's type declarations were generated from it. */
export function linearSchema(): GraphQLSchema {
  built ??= buildSchema(toSdl(readDeclarations()), { assumeValid: true, noLocation: true });
  return built;
}

/** The part of the declarations that mirrors the schema: from the scalars to the SDK's first fragment. */
function readDeclarations(): string {
  const text = schemaSource('linear');
  const mirrored = text.slice(text.indexOf('type Scalars = {'), text.search(/^type \w+Fragment = /m));
  // The SDK's bundler adds "$1" to names that clash with its own.
  return mirrored.replace(/\/\*\*.*?\*\//gs, '').replace(/\$\d/g, '');
}

function toSdl(declarations: string): string {
  const shapes = new Map<string, Shape>();
  for (const [, name = '', parents = '', body = ''] of declarations.matchAll(/^type (\w+) = ([\w &]*)\{(.*?)^\};/gms)) {
    shapes.set(name, { parents: parents.match(/\w+/g) ?? [], body });
  }
  const interfaces = new Set([...shapes.values()].flatMap((shape) => shape.parents));
  // The generator re-cases acronyms: the arguments of `attachmentLinkURL` are in `…AttachmentLinkUrlArgs`.
  const byLowerCase = new Map([...shapes].map(([name, shape]) => [name.toLowerCase(), shape]));

  function argumentsOf(type: string, field: string): string {
    const shape = byLowerCase.get(`${type}${field}Args`.toLowerCase());
    return shape ? `(${members(shape).map(([name, kind]) => `${name}: ${kind}`)})` : '';
  }

  function define([name, shape]: [string, Shape]): string {
    if (name.endsWith('Args')) return '';
    if (name === 'Scalars') return scalars(shape);
    const keyword = interfaces.has(name) ? 'interface' : shape.body.includes('__typename') ? 'type' : 'input';
    const parents = shape.parents.length > 0 ? `implements ${shape.parents.join(' & ')}` : '';
    const fields = members(shape).map(([field, kind]) => `${field}${argumentsOf(name, field)}: ${kind}`);
    return `${keyword} ${name} ${parents} { ${fields} }`;
  }

  const enums = [...declarations.matchAll(/^declare enum (\w+) \{(.*?)^\}/gms)].map(
    ([, name, body = '']) => `enum ${name} { ${body.match(/(?<=")\w+(?=")/g)} }`,
  );
  const unions = [...declarations.matchAll(/^type (\w+) = ([\w |]+);$/gm)].map(
    ([, name, cases]) => `union ${name} = ${cases}`,
  );
  return [...[...shapes].map(define), ...enums, ...unions].join('\n');
}

function scalars(shape: Shape): string {
  return members(shape)
    .filter(([name]) => !BUILT_IN_SCALARS.includes(name))
    .map(([name]) => `scalar ${name}`)
    .join('\n');
}

function members({ body }: Shape): [name: string, type: string][] {
  return [...body.matchAll(/^\s*(?!__)(\w+)(\??): (.+);$/gm)].map(([, name = '', optional, type = '']) => {
    // An argument that has a default is optional without being nullable.
    return [name, optional ? graphqlType(type).replace(/!$/, '') : graphqlType(type)];
  });
}

function graphqlType(type: string): string {
  const [, wrapper, inner = ''] = /^(\w+)<(.+)>$/.exec(type) ?? [];
  if (wrapper === 'Array') return `[${graphqlType(inner)}]!`;
  if (wrapper) return graphqlType(inner).replace(/!$/, '');
  return `${type.replace(/^Scalars\["(\w+)"\]$/, '$1')}!`;
}
