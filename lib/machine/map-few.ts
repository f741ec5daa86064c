/** Enough to hide the network's delay, and too few to trip a service's limit on concurrent requests. */
const AT_ONCE = 4;

/** As `Promise.all` over a `map`, with only a few under way at a time. */
export async function mapFew<T, Result>(values: T[], work: (value: T) => Promise<Result>): Promise<Result[]> {
  const results: Result[] = [];
  const queue = values.entries();
  async function takeFromQueue(): Promise<void> {
    for (const [index, value] of queue) results[index] = await work(value);
  }
  await Promise.all(Array.from({ length: AT_ONCE }, takeFromQueue));
  return results;
}
