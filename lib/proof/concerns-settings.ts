import {
  type ChangedText,
  changedLines,
  type Finding,
  jsonObject,
  meaningfulLines,
  scriptsIn,
} from './concerns-diff.ts';

interface SettingsFile {
  /** Matches the end of the path, from the start of a name. */
  name: RegExp;
  about: string;
  /** The lines that are settings, if not all are. */
  select?: (text: string) => string[];
}

const MANIFEST_KEYS = /^(jest|ava|mocha|tap|vitest|nyc|c8|eslintConfig|eslintIgnore|xo|standard|stylelint|tsd)$/;
const CHECK_SCRIPT = /^(pre|post)?(test|unit|e2e|lint|check|types?|type-?check|coverage|verify|ci)\b/;
const CHECK_SECTION =
  /\b(pytest|coverage|tox|testenv|nosetests|ruff|flake8|pycodestyle|pylint|mypy|pyright|basedpyright|ty|bandit|lints|tasks|envs\.[\w.-]+\.scripts)\b|^\[\[?test\]/;
const MIXED = 'test or lint';

const matching =
  (pattern: RegExp) =>
  (text: string): string[] =>
    meaningfulLines(text).filter((line) => pattern.test(line));

const SETTINGS_FILES: SettingsFile[] = [
  { about: 'CI', name: /(\.github\/(workflows|actions)|\.circleci|\.buildkite|\.woodpecker|\.ci)\/.+(?<!\.md)/ },
  {
    about: 'CI',
    name: /\.(gitlab-ci|travis|drone|cirrus)\.yml|(azure|bitbucket)-pipelines\.yml|\.?appveyor\.yml|Jenkinsfile/,
  },
  {
    about: 'lint',
    name: /\.(eslint|stylelint|oxlint|secretlint|pylint)(rc(\.\w+)?|ignore)|(eslint|stylelint|xo)\.config\.\w+/,
  },
  {
    about: 'lint',
    name: /biome\.jsonc?|\.flake8|pylintrc|\.?(ruff|clippy)\.toml|\.(golangci|rubocop\w*|pre-commit-config)\.\w+/,
  },
  { about: 'lint', name: /(\.?phpcs|checkstyle)\.xml(\.dist)?/ },
  {
    about: 'type-check',
    name: /[jt]sconfig[\w.-]*\.json|\.?mypy\.ini|pyrightconfig\.json|phpstan[\w.-]*\.neon(\.dist)?|psalm\.xml/,
  },
  {
    about: 'test',
    name: /(jest|vitest|playwright|cypress|ava|karma|wdio)\.([\w-]+\.)?(config|conf|workspace)\.\w+|\.mocharc\.\w+/,
  },
  {
    about: 'test',
    name: /\.?pytest\.(ini|toml)|tox\.(ini|toml)|noxfile\.py|\.rspec|\.taprc|phpunit[\w.]*\.xml(\.dist)?|nextest\.toml/,
  },
  {
    about: 'coverage',
    name: /\.(coverage|nyc|c8)rc(\.\w+)?|\.?codecov\.ya?ml|\.simplecov|\.?tarpaulin\.toml|sonar-project\.properties/,
  },
  {
    about: 'test',
    name: /vite\.config\.\w+/,
    select: (text: string) => meaningfulLines(/^(\s*)test: \{(.*\},?$|[\s\S]*?^\1\})/m.exec(text)?.[0] ?? ''),
  },
  {
    about: 'test',
    name: /conftest\.py/,
    select: matching(/collect_ignore|pytest_(ignore_collect|collection_modifyitems)|exitstatus/),
  },
  { about: 'test', name: /\.npmrc/, select: matching(/script-shell|ignore-scripts|node-options/) },
  { about: MIXED, name: /package\.json/, select: manifestSettings },
  { about: MIXED, name: /(pyproject|Cargo)\.toml|setup\.cfg/, select: sectionSettings },
  {
    about: MIXED,
    name: /pom\.xml|build\.gradle(\.kts)?/,
    select: matching(
      /skipTests|test\.skip|<skip>|FailureIgnore|ignoreFailures|<exclude>|exclude(Tags|Tests)|[mM]inimum\b|enabled *= *false/,
    ),
  },
].map((file) => ({ ...file, name: new RegExp(`(^|/)(${file.name.source})$`) }));

/** Samples of other projects, which tests read. */
const FIXTURE = /(^|\/)(_*fixtures?_*|testdata|node_modules)\//;
/** Where a settings file pins the version of a tool. The group is what stays when that is bumped. */
const VERSION_PIN = /(\buses: *[^@\s]+@|^\s*rev:|"\$schema":|\w[=>~]=(?=\d+\.)).*/;

const settingsFile = (path: string): SettingsFile | undefined =>
  FIXTURE.test(path) ? undefined : SETTINGS_FILES.find(({ name }) => name.test(path));

export function mayHoldSettings(path: string): boolean {
  return /(^|\/)composer\.json$/.test(path) || settingsFile(path) !== undefined;
}

/** `reported` are the findings about the check's own scripts, which are not repeated. */
export function settingsFindings(changes: ChangedText[], reported: Finding[]): Finding[] {
  return changes.flatMap(({ oldPath, path, oldText, newText }): Finding[] => {
    const known = reported.filter((finding) => finding.path === path).flatMap(({ items }) => items);
    // Settings apply to the folder that they are in, so a move counts as removing them and adding them.
    const [before, after] = [settingsIn(oldPath, oldText), settingsIn(path, newText)];
    const lines =
      oldPath === path ? changedLines(before, after) : [...changedLines(before, []), ...changedLines([], after)];
    const scripts = /(package|composer)\.json$/.test(path) ? changedCheckScripts(oldText, newText) : [];
    const items = [...lines, ...scripts].filter((item) => !known.includes(item));
    const detail = (settingsFile(oldPath) ?? settingsFile(path))?.about ?? MIXED;
    return items.length > 0 ? [{ kind: 'settings', path: before.length > 0 ? oldPath : path, items, detail }] : [];
  });
}

function settingsIn(path: string, text: string): string[] {
  const file = settingsFile(path);
  return file ? (file.select ?? meaningfulLines)(text).map((line) => line.replace(VERSION_PIN, '$1')) : [];
}

function manifestSettings(text: string): string[] {
  return Object.entries(jsonObject(text))
    .filter(([key]) => MANIFEST_KEYS.test(key))
    .sort(([a], [b]) => a.localeCompare(b))
    .flatMap(([key, value]) =>
      JSON.stringify(value, null, 1)
        .split('\n')
        .map((line) => `${key}: ${line.replace(/,$/, '')}`),
    );
}

/** CI may run these although our own check does not. A script that is new lowers nothing. */
function changedCheckScripts(oldText: string, newText: string): string[] {
  const now = scriptsIn(newText);
  return [...scriptsIn(oldText)]
    .filter(([name]) => CHECK_SCRIPT.test(name))
    .flatMap(([name, script]) =>
      changedLines([`${name}: ${script}`], now.has(name) ? [`${name}: ${now.get(name)}`] : []),
    );
}

/** The lines of a TOML or INI file that are in a checker's section, or that turn Cargo's tests off. */
function sectionSettings(text: string): string[] {
  let section = '';
  return meaningfulLines(text).flatMap((line) => {
    if (/^\[.*\]/.test(line)) section = line;
    const isSetting = CHECK_SECTION.test(section) && !/dependenc/.test(section);
    return isSetting || /^(autotests|test|doctest|harness) *= *false/.test(line) ? [`${section} ${line.trim()}`] : [];
  });
}
