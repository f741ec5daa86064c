import { ServiceError } from '../domain/errors.ts';

/** What GitHub is shown. Ask at every use, because an App's token lasts an hour and a job may last longer. */
export interface Credential {
  token(): Promise<string>;
  /** GitHub answered 401 to this token, for the `times`th time in one request. Throws unless another try may work. */
  recover(token: string, times: number): Promise<void>;
  /** The tokens that it has handed out and that may still work, to be kept out of commits and texts. */
  secrets(): string[];
}

export function personalToken(token: string): Credential {
  return {
    token: async () => token,
    secrets: () => [token],
    async recover() {
      throw new ServiceError('GitHub', 'unauthorised', 'GITHUB_TOKEN was not accepted');
    },
  };
}
