import { LinearDocument } from '@linear/sdk';
import {
  type ASTVisitor,
  type ExecutionResult,
  executeSync,
  GraphQLError,
  type GraphQLFieldResolver,
  type GraphQLOutputType,
  getNamedType,
  getOperationAST,
  isEnumType,
  isListType,
  isNonNullType,
  type ValidationContext,
} from 'graphql';
import { documentChecker } from '../documents.ts';
import { COMMENT_WRITES } from './comment-writes.ts';
import { complexityOf, MAX_COMPLEXITY } from './complexity.ts';
import { invalidInput, notModelled } from './errors.ts';
import { FIELDS, type Reader } from './fields.ts';
import { nodeTypeOf } from './filter.ts';
import { ISSUE_WRITES } from './issue-writes.ts';
import { appOf } from './oauth.ts';
import { page } from './paging.ts';
import { PROJECT_WRITES } from './project-writes.ts';
import type { Caller, Entity } from './records.ts';
import { linearSchema } from './schema.ts';
import { SESSION_WRITES } from './session-writes.ts';

export interface GraphqlRequest {
  query: string;
  variables?: Record<string, unknown> | null;
  operationName?: string | null;
}

export interface GraphqlAnswer {
  status: number;
  result: ExecutionResult;
  complexity: number;
}

const READERS: Record<string, Record<string, Reader>> = {
  ...FIELDS,
  Mutation: { ...ISSUE_WRITES, ...COMMENT_WRITES, ...PROJECT_WRITES, ...SESSION_WRITES },
};

const SDK_OPERATIONS = new Set(Object.values(LinearDocument).map(String));
const EMPTY_SCALARS: Record<string, unknown> = { Boolean: false, Int: 0, Float: 0, ID: '', String: '', DateTime: 0 };

/** The emptiest value that the schema allows. */
function emptyValue(type: GraphQLOutputType): unknown {
  if (!isNonNullType(type)) return null;
  if (isListType(type.ofType)) return [];
  if (isEnumType(type.ofType)) return type.ofType.getValues()[0]?.value;
  return EMPTY_SCALARS[type.ofType.name] ?? {};
}

/**
 * Checked before the query runs, so that it fails even when there is no record to read the field from. The SDK's own
 * fragments are exempt: they select every field of a record, needed or not, and the unmodelled ones are served empty.
 */
function onlyModelledFields(context: ValidationContext): ASTVisitor {
  const isFromSdk = SDK_OPERATIONS.has(context.getDocument().loc?.source.body ?? '');
  return {
    FragmentDefinition: () => (isFromSdk ? false : undefined),
    Field({ name: { value: field } }) {
      const type = context.getParentType()?.name ?? '';
      if (READERS[type] && !READERS[type][field] && context.getFieldDef() && !field.startsWith('__')) {
        context.reportError(notModelled(`${type}.${field}`));
      }
    },
  };
}

export const checkedDocument = documentChecker(linearSchema, onlyModelledFields);

const resolveField: GraphQLFieldResolver<Record<string, unknown>, Caller> = (source, args, caller, info) => {
  const read = READERS[info.parentType.name]?.[info.fieldName];
  // Types without readers are mere wrappers: connections, edges and payloads.
  const value = read
    ? read(source as never, caller, args as never)
    : ((READERS[info.parentType.name] ? undefined : source[info.fieldName]) ?? emptyValue(info.returnType));
  if (info.parentType.name === 'Mutation') return { success: true, lastSyncId: Date.now(), ...(value as object) };
  const type = getNamedType(info.returnType);
  const nodeType = nodeTypeOf(type);
  if (nodeType) return page(value as Entity[], nodeType, args, caller);
  return type.name === 'DateTime' && value !== null ? new Date(value as number).toISOString() : value;
};

/** A declined write changes nothing, and is answered with `success: false` and no error. */
export function runGraphql(request: GraphqlRequest, caller: Caller, isDeclined: boolean): GraphqlAnswer {
  const { query, variables, operationName } = request;
  const schema = linearSchema();
  const { document, errors } = checkedDocument(query);
  if (!document || errors.length > 0) return refusal(errors);
  const preview = appOf(caller.workspace, caller.viewer)?.isPreviewBroken && /\bagent(Session|Activit)\w*/.exec(query);
  if (preview) return refusal([new GraphQLError(`Cannot query field "${preview[0]}".`)]);
  const definition = getOperationAST(document, operationName);
  if (!definition) return refusal([new GraphQLError('The request does not say which operation to run.')]);
  const complexity = complexityOf({ schema, document, definition, variables: variables ?? {} });
  if (complexity > MAX_COMPLEXITY) {
    const detail = `The query is too complex. Complexity: ${complexity}. Maximum allowed complexity: ${MAX_COMPLEXITY}.`;
    return { status: 400, result: { errors: [invalidInput('Query too complex', detail)] }, complexity };
  }
  const result = executeSync({
    schema,
    document,
    operationName,
    variableValues: variables,
    contextValue: caller,
    fieldResolver: isDeclined ? (_source, _args, _caller, info) => emptyValue(info.returnType) : resolveField,
  });
  // Without `data`, the variables were refused and nothing ran.
  return result.data === undefined ? refusal(result.errors ?? []) : { status: 200, result, complexity };
}

export function refusal(errors: readonly Error[]): GraphqlAnswer {
  const extensions = { type: 'graphql error', code: 'GRAPHQL_VALIDATION_FAILED', userError: true };
  const described = errors.map(({ message }) => new GraphQLError(message, { extensions }));
  return { status: 400, result: { errors: described }, complexity: 0 };
}
