import { buildClientSchema, type GraphQLSchema } from 'graphql';
import { schemaSource } from '../../schema-source.ts';

let schema: GraphQLSchema | undefined;

export function officialSchema(): GraphQLSchema {
  schema ??= buildClientSchema(JSON.parse(schemaSource('github')), { assumeValid: true });
  return schema;
}
