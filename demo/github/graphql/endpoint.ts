import {
  executeSync,
  GraphQLError,
  type GraphQLFormattedError,
  type GraphQLResolveInfo,
  getOperationAST,
  getVariableValues,
} from 'graphql';
import * as z from 'zod';
import { documentChecker } from '../../documents.ts';
import { type Call, json, type Logged, type Reply } from '../../server.ts';
import { requireAccessToField } from '../apps/access.ts';
import type { User } from '../records.ts';
import { notImplemented, Refusal } from '../refusal.ts';
import type { Host } from '../site.ts';
import type { View } from './connection.ts';
import { costOf } from './cost.ts';
import { rootView } from './root.ts';
import { officialSchema } from './schema.ts';

const checkedDocument = documentChecker(officialSchema);

const Request = z.object({
  query: z.string(),
  variables: z.record(z.string(), z.unknown()).nullish(),
  operationName: z.string().nullish(),
});

const PAGING = ['first', 'last', 'after', 'before'];

/** Any other argument would be ignored without a word, so it is an error. */
const ARGUMENTS: Record<string, string[]> = {
  'Query.repository': ['owner', 'name'],
  'Query.node': ['id'],
  'Query.nodes': ['ids'],
  'Repository.ref': ['qualifiedName'],
  'Repository.pullRequest': ['number'],
  'Repository.pullRequests': ['states', 'headRefName', 'baseRefName', 'orderBy'],
  'PullRequest.reviews': ['states'],
  'PullRequest.timelineItems': ['itemTypes'],
  'Mutation.markPullRequestReadyForReview': ['input'],
  'Mutation.convertPullRequestToDraft': ['input'],
  'Mutation.resolveReviewThread': ['input'],
  'Mutation.unresolveReviewThread': ['input'],
  'Mutation.addReaction': ['input'],
};

const ERROR_TYPES: Record<number, string> = { 403: 'FORBIDDEN', 404: 'NOT_FOUND', 501: 'NOT_IMPLEMENTED' };

export function describeGraphql(call: Call): Pick<Logged, 'name' | 'writes'> {
  const request = readRequest(call);
  const document = request && checkedDocument(request.query).document;
  const operation = document && getOperationAST(document, request.operationName);
  return { name: operation?.name?.value ?? 'POST /graphql', writes: operation?.operation === 'mutation' };
}

export function answerGraphql(host: Host, viewer: User, call: Call): Reply {
  const request = readRequest(call);
  if (!request) return json(400, { message: 'Problems parsing JSON' });
  const { operationName, variables: variableValues } = request;
  const { document, errors } = checkedDocument(request.query);
  if (!document || errors.length > 0) return rejected(errors);
  const operation = getOperationAST(document, operationName);
  if (!operation) return rejected([new GraphQLError('An operation name is required')]);
  const schema = officialSchema();
  const variables = getVariableValues(schema, operation.variableDefinitions ?? [], variableValues ?? {});
  if (variables.errors) return rejected(variables.errors);
  try {
    const cost = costOf(document, operation, variables.coerced);
    host.graphqlPoints += cost.points;
    viewer.quota.graphql = Math.max(0, viewer.quota.graphql - cost.points);
    const rootValue = rootView(host, viewer, cost.points);
    const contextValue = (field: string): void => requireAccessToField(host, viewer, field);
    const options = { schema, document, operationName, variableValues, rootValue, contextValue, fieldResolver };
    const result = executeSync(options);
    return { ...json(200, { data: result.data, errors: result.errors?.map(formatted) }), cost };
  } catch (error) {
    if (error instanceof GraphQLError) return rejected([error]);
    throw error;
  }
}

function readRequest(call: Call): z.infer<typeof Request> | undefined {
  try {
    return Request.parse(JSON.parse(call.body.toString()));
  } catch {
    return undefined;
  }
}

function fieldResolver(view: View, args: View, admit: (field: string) => void, info: GraphQLResolveInfo): unknown {
  const field = `${info.parentType.name}.${info.fieldName}`;
  admit(field);
  const value = view[info.fieldName];
  if (value === undefined) throw notImplemented(field);
  for (const { name } of info.fieldNodes[0]?.arguments ?? []) {
    const implemented = PAGING.includes(name.value) || ARGUMENTS[field]?.includes(name.value);
    if (!implemented) throw notImplemented(`${field}(${name.value})`);
  }
  return typeof value === 'function' ? value(args) : value;
}

function rejected(errors: readonly GraphQLError[]): Reply {
  return json(200, { errors: errors.map(formatted) });
}

/** GitHub puts `type` beside the message, not under `extensions`. */
function formatted(error: GraphQLError): GraphQLFormattedError & { type: unknown } {
  const { message, path, locations, originalError: cause, extensions } = error;
  const type = cause instanceof Refusal ? (ERROR_TYPES[cause.status] ?? 'UNPROCESSABLE') : extensions.type;
  return { type, path, locations, message };
}
