/** The repositories of one gate, and the tickets that each claims. */
export interface Routing {
  repositories: { name: string; repo: string; projects: string[]; labels: string[]; teams: string[] }[];
  /** LO_DEFAULT_REPO. */
  byDefault: string | null;
}

/** What a ticket says about its repository. */
export interface RouteHints {
  label: string;
  labels: string[];
  /** What follows `repo:` in the lines of its description. */
  lines: string[];
  /** What a person replied when we asked. */
  answer: string[];
  project: string | null;
  team: { name: string; key: string };
  /** The parent's key. */
  parent: string | null;
  /** The next probe is to read it again. */
  isExpired?: boolean;
}

/** Which repositories a ticket belongs to. With none, a person is asked. */
export interface Route {
  names: string[];
  rule: 'label' | 'line' | 'answer' | 'parent' | 'claim' | 'default' | null;
  /** The rule that decided, or why none did. */
  reason: string;
}

/** One of our pull requests, as the other repositories see it. */
export interface PullSummary {
  repoName: string;
  number: number;
  url: string;
  key: string;
  label: string;
  /** `landed` has reached the base. `over` was closed, or merged somewhere else. */
  state: 'draft' | 'ready' | 'landed' | 'over';
}

/** What one repository's rules need to know of all the repositories. It holds none of their text. */
export interface Overview {
  /** Oldest first. */
  pulls: PullSummary[];
  /** The labels of the tickets that other people's merged pull requests name. */
  mergedByOthers: string[];
  /** The repositories that could not be read, whose pull requests may be missing here. */
  unread?: string[];
  /** The tickets that a repository has claimed or is taking, and has no open pull request for yet. */
  starting: { repoName: string; key: string; label: string }[];
}
