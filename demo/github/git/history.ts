/** The commit graph, kept in memory so that questions of ancestry cost no process. */
export class History {
  /** `position` is above that of every ancestor. */
  readonly #commits = new Map<string, { parents: string[]; position: number }>();
  readonly #reachable = new Map<string, Set<string>>();

  /** Parents must be added before their children. */
  add(sha: string, parents: string[]): void {
    if (!this.#commits.has(sha)) this.#commits.set(sha, { parents, position: this.#commits.size });
  }

  parentsOf(sha: string): string[] {
    return this.#commits.get(sha)?.parents ?? [];
  }

  contains(tip: string, sha: string): boolean {
    return this.#reachableFrom(tip).has(sha);
  }

  /** Oldest first. */
  commitsBetween(base: string, head: string): string[] {
    return this.#inOrder(head).filter((sha) => !this.contains(base, sha));
  }

  mergeBase(base: string, head: string): string | undefined {
    return this.#inOrder(head).findLast((sha) => this.contains(base, sha));
  }

  #inOrder(tip: string): string[] {
    const position = (sha: string): number => this.#commits.get(sha)?.position ?? 0;
    return [...this.#reachableFrom(tip)].sort((a, b) => position(a) - position(b));
  }

  #reachableFrom(tip: string): Set<string> {
    const known = this.#reachable.get(tip);
    if (known) return known;
    const reachable = new Set([tip]);
    for (const sha of reachable) {
      for (const parent of this.#commits.get(sha)?.parents ?? []) reachable.add(parent);
    }
    this.#reachable.set(tip, reachable);
    return reachable;
  }
}
