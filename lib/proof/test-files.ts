const TEST_FOLDER = /(^|\/)(tests?|specs?|__tests__|__snapshots__|testdata|e2e)\//i;
const TEST_NAME = /(^|\/)(tests?\.\w+|test_[^/]+|[^/]+[._-](test|spec)s?\.\w+|[^/]+(Test|Tests|Spec)\.\w+)$/;

/** A test, or a file that only tests use, by the conventions of the common languages. */
export function isTestFile(path: string): boolean {
  return TEST_FOLDER.test(path) || TEST_NAME.test(path);
}
