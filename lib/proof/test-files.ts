const TEST_FOLDER = /(^|\/)(tests?|specs?|__tests__|__snapshots__|testdata|e2e)\//i;
const TEST_NAME =
  /(^|\/)(tests?\.\w+|conftest\.py|test_[^/]+|[^/]+[._-](test|spec)s?\.\w+|[^/]+\.(test-d|cy)\.[jt]sx?|[^/]+(Test|Tests|Spec)\.\w+)$/;
const CODE = /\.([cm]?[jt]sx?|py|go|rs|rb|java|kt|scala|groovy|php|cs|swift|exs|dart|c|cc|cpp|lua|sh|bats|feature)$/;
/** Folders and names that test runners pass over, or that people use to put a test aside. */
const PUT_ASIDE =
  /(^|\/)((_*fixtures?_*|testdata|node_modules|disabled|skip|skipped|ignored|old|archived?|backup)\/|\.|_(?!_))/i;

/** A test, or a file that only tests use, by the conventions of the common languages. */
export function isTestFile(path: string): boolean {
  return TEST_FOLDER.test(path) || TEST_NAME.test(path);
}

/** Rust keeps tests in its source files. */
export function mayHoldTests(path: string): boolean {
  return CODE.test(path) && (isTestFile(path) || path.endsWith('.rs'));
}

export const REACH = { none: 0, byFolder: 1, byName: 2 };

/** How surely a test runner finds the file. A test that moves to a lower rank may no longer run. */
export function runnerReach(path: string): number {
  if (!mayHoldTests(path) || PUT_ASIDE.test(path)) return REACH.none;
  return TEST_NAME.test(path) || path.endsWith('.rs') ? REACH.byName : REACH.byFolder;
}
