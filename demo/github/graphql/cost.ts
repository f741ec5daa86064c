import {
  type DocumentNode,
  type FieldNode,
  GraphQLError,
  type GraphQLNamedType,
  getArgumentValues,
  getNamedType,
  isInterfaceType,
  isObjectType,
  Kind,
  type OperationDefinitionNode,
  type SelectionSetNode,
} from 'graphql';
import type { Cost } from '../../server.ts';
import type { Paging } from './connection.ts';
import { officialSchema } from './schema.ts';

const LARGEST_PAGE = 100;
const MOST_IDS = 100;
export const MOST_NODES = 500_000;
const REQUESTS_PER_POINT = 100;

type Parent = GraphQLNamedType | null | undefined;

/** GitHub's formula, which assumes that every page is full. Throws for a query that GitHub would not run. */
export function costOf(
  document: DocumentNode,
  operation: OperationDefinitionNode,
  variables: Record<string, unknown>,
): Cost {
  const schema = officialSchema();
  const fragments = document.definitions.filter((definition) => definition.kind === Kind.FRAGMENT_DEFINITION);
  let requests = 0;
  let nodes = 0;

  function fieldsOf(selections: SelectionSetNode | undefined, parent: Parent): [FieldNode, Parent][] {
    return (selections?.selections ?? []).flatMap((node): [FieldNode, Parent][] => {
      if (node.kind === Kind.FIELD) return [[node, parent]];
      const fragment =
        node.kind === Kind.INLINE_FRAGMENT ? node : fragments.find((it) => it.name.value === node.name.value);
      const condition = fragment?.typeCondition?.name.value;
      return fieldsOf(fragment?.selectionSet, condition ? schema.getType(condition) : parent);
    });
  }

  function count([node, parent]: [FieldNode, Parent], times: number): void {
    const field = isObjectType(parent) || isInterfaceType(parent) ? parent.getFields()[node.name.value] : undefined;
    if (!field) return;
    const type = getNamedType(field.type);
    const children = fieldsOf(node.selectionSet, type);
    let size = 1;
    if (type.name.endsWith('Connection')) {
      const listsItems = children.some(([child]) => ['nodes', 'edges', 'pageInfo'].includes(child.name.value));
      size = pageSize(field.name, getArgumentValues(field, node, variables), listsItems);
      requests += times;
      nodes += times * size;
    } else if (parent === schema.getQueryType() && field.name === 'nodes') {
      size = idCount(getArgumentValues(field, node, variables).ids as string[]);
    }
    for (const child of children) count(child, times * size);
  }

  for (const field of fieldsOf(operation.selectionSet, schema.getRootType(operation.operation))) count(field, 1);
  if (nodes > MOST_NODES) {
    const message = `This query requests up to ${nodes} possible nodes which exceeds the maximum limit of ${MOST_NODES}.`;
    throw rejection('MAX_NODE_LIMIT_EXCEEDED', message);
  }
  return { points: Math.max(1, Math.round(requests / REQUESTS_PER_POINT)), nodes };
}

/** A connection that is only counted needs no bounds. */
function pageSize(name: string, { first, last }: Paging, listsItems: boolean): number {
  const size = first ?? last;
  if (size == null) {
    if (!listsItems) return 0;
    const message = `You must provide a \`first\` or \`last\` value to properly paginate the \`${name}\` connection.`;
    throw rejection('MISSING_PAGINATION_BOUNDARIES', message);
  }
  if (first != null && last != null) {
    const message = `Passing both \`first\` and \`last\` to paginate the \`${name}\` connection is not supported.`;
    throw rejection('INVALID_PAGINATION', message);
  }
  if (size < 1 || size > LARGEST_PAGE) {
    const message = `Requesting ${size} records on the \`${name}\` connection is outside the limit of 1 to ${LARGEST_PAGE}.`;
    throw rejection('EXCESSIVE_PAGINATION', message);
  }
  return size;
}

function idCount({ length }: string[]): number {
  if (length <= MOST_IDS) return length;
  throw rejection('ARGUMENT_LIMIT', `You may not provide more than ${MOST_IDS} node ids; you provided ${length}.`);
}

function rejection(type: string, message: string): GraphQLError {
  return new GraphQLError(message, { extensions: { type } });
}
