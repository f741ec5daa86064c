// Which accounts on GitHub are ours.

interface Logins {
  login: string;
  formerLogins?: string[];
}

/** An account as GraphQL gives it. */
export interface Actor {
  __typename: string;
  login: string;
}

export const isBotLogin = (login: string): boolean => login.endsWith('[bot]');

/** REST calls a bot `name[bot]` and GraphQL `name`. The suffix is added and never removed: a user can be called `name`. */
export const botLogin = (login: string): string => (isBotLogin(login) ? login : `${login}[bot]`);

/** Whether it is the account that we write as, or one that we wrote as before. */
export function isOurAccount(
  { login: present, formerLogins = [] }: Logins,
  author: { login: string; isBot: boolean } | null,
): boolean {
  if (!author) return false;
  const login = author.isBot ? botLogin(author.login) : author.login;
  return [present, ...formerLogins].some((ours) => ours.toLowerCase() === login.toLowerCase());
}

export function isOpenedByUs(
  logins: Logins,
  { author, isCrossRepository }: { author: Actor | null; isCrossRepository: boolean },
): boolean {
  const account = author && { login: author.login, isBot: author.__typename === 'Bot' };
  return isOurAccount(logins, account) && !isCrossRepository;
}

/** `used` are the logins that this state folder has run as. One person's token does not inherit another person's work. */
export function formerLoginsOf(login: string, listed: string[], used: string[]): string[] {
  const switched = used.filter((one) => isBotLogin(one) || isBotLogin(login));
  return [...new Set([...listed.map((one) => one.replace(/^@/, '')), ...switched])].filter((one) => one !== login);
}
