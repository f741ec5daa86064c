// Finds credentials in text, by secretlint's recommended rules.
import type * as Secretlint from '@secretlint/core';
import { redactAll, redactor } from '../config/secrets.ts';

/** One rule's entry in a secretlint configuration. */
export interface RuleSetting {
  id: string;
  options?: Record<string, unknown>;
  disabled?: boolean;
  allowMessageIds?: string[];
  severity?: 'info' | 'warning' | 'error';
}

export interface Credential {
  /** Such as `github` or `aws`. */
  rule: string;
  value: string;
}

type Message = Awaited<ReturnType<typeof Secretlint.lintSource>>['messages'][number];

/** The rule that obeys `secretlint-disable` comments, which an agent could write. */
const COMMENTS_RULE = 'filter-comments';
/** The messages whose range starts before the credential, and ends inside it. */
const MISPLACED = ['AWSSecretAccessKey', 'Npmrc_authToken', 'PackageJSON_xOauthToken'];

/** From a private key's first line to its last. Either may have been cut off. */
const PRIVATE_KEY = /-----BEGIN[A-Z ]*PRIVATE KEY.*?(?:-----END|$)|^(?:(?!-----BEGIN).)*?-----END[A-Z ]*PRIVATE KEY/gs;
const BASE64_LINE = /[A-Za-z0-9+/]{20,}=*|(?<![A-Za-z0-9+/])[A-Za-z0-9+/]+=+(?=\s|\\n)/g;
/** The start of a common token, where the text was cut. */
const CUT_TOKEN = /\b(?:gh[pousr]_|github_pat_|glpat-|lin_api_|sk-ant-|sk-proj-|xox[abpr]-)[\w-]{8,}(?=…|\.{3}|$)/g;

/** `@secretlint/secretlint-rule-aws` may also be written `@secretlint/aws`. */
export const ruleName = (id: string): string => id.replace(/^@secretlint\/(secretlint-rule-)?/, '');

/** Loaded on first use, so that only a worker pays for it. */
async function loadSecretlint() {
  const [{ lintSource }, { rules }, { secretLintProfiler }] = await Promise.all([
    import('@secretlint/core'),
    import('@secretlint/secretlint-rule-preset-recommend'),
    import('@secretlint/profiler'),
  ]);
  // The profiler has no off switch. It keeps a hundred marks for each text, and searches them all at every new one.
  secretLintProfiler.mark = () => {};
  return { lintSource, rules: rules.filter(({ meta }) => ruleName(meta.id) !== COMMENTS_RULE) };
}

let secretlint: ReturnType<typeof loadSecretlint> | undefined;

/** Some rules apply only to a `path` such as `.npmrc`. No file is read. */
export async function findCredentials(text: string, path: string, settings: RuleSetting[] = []): Promise<Credential[]> {
  secretlint ??= loadSecretlint();
  const { lintSource, rules } = await secretlint;
  const configured = rules.map((rule) => ({
    ...settings.findLast(({ id }) => id === 'preset-recommend' || id === ruleName(rule.meta.id)),
    id: rule.meta.id,
    rule,
  }));
  const { messages } = await lintSource({
    // Given the extension `.p12`, a rule would open the path on disk.
    source: { content: text, filePath: path, ext: path.endsWith('.json') ? '.json' : '', contentType: 'text' },
    options: { config: { rules: configured } },
  });
  return messages
    .filter(({ severity }) => severity === 'error')
    .map((message) => ({ rule: ruleName(message.ruleId), value: valueIn(text, message) }));
}

function valueIn(text: string, { messageId, data, range }: Message): string {
  if (MISPLACED.includes(messageId)) return Object.values(data ?? {}).join('');
  // Google's rule reports the whole file.
  const googleKey = messageId === 'PrivateKeyJSON' && /"private_key"\s*:\s*"([^"]+)/.exec(text)?.[1];
  return googleKey || text.slice(...range);
}

/** A copy of plain data, with the credentials in its strings redacted. */
export async function maskCredentials<T>(value: T): Promise<T> {
  const strings: string[] = [];
  const withoutKeys = redactAll({ value }, (text) => {
    const masked = text.replace(PRIVATE_KEY, (key) => key.replace(BASE64_LINE, '[redacted]'));
    strings.push(masked);
    return masked;
  });
  const text = strings.join('\n');
  // In JSON, the letter of an escape such as \n would look like the start of the token that follows it.
  const found = await findCredentials(`${text}\n${text.replace(/\\[nrt]/g, '\n')}`, '.npmrc');
  const redact = redactor(found.map((credential) => credential.value));
  return redactAll(withoutKeys, (part) => redact(part).replace(CUT_TOKEN, '[redacted]')).value;
}
