// How each language writes tests. The patterns see code in which comments and the insides of strings are blank.

export interface Language {
  files: RegExp;
  /** Matches comments, as the group `comment`, and strings. */
  literals: RegExp;
  /** Matches up to the end of the group `name`. `suite` is a group of tests, and has the same form. */
  test: RegExp;
  suite?: RegExp;
  /** Marks that belong to the next test or suite. The group `maybe` is set if it may still run. */
  skipsNext?: RegExp;
  /** Marks that belong to the test or suite around them, or else to the file. */
  skipsThis?: RegExp;
  focuses?: RegExp;
}

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join('|'), 'dgm');

const QUOTED = /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'/;
const TRIPLE_QUOTED = /"""[\s\S]*?"""|'''[\s\S]*?'''/;
const SLASH_COMMENT = /(?<comment>\/\/(?!go:build).*|\/\*[\s\S]*?(?:\*\/|(?![\s\S])))/;
const JS_REGEXP = /(?<=[(,=:[] ?)\/(?:\\.|\[[^\]\n]*\]|[^/\\\n[])+\//;

/** A call such as `it('name'`, `it.skip('name'` or `it.each([…])('name'`. */
function jsCall(functions: string): RegExp {
  const modifiers = /(?:\.(?:only|skip|todo|fixme|fails?|failing|serial|concurrent|sequential|parallel))*/.source;
  const table = /(?:\.(?:each|for|skipIf|runIf)(?:<.{0,200}>)?(?:\([\s\S]{0,5000}?\)|`[^`]*`))?/.source;
  const name = /\(\s*(?<name>"[^"]*"|'[^']*'|`[^`]*`)/.source;
  return new RegExp(`(?<![\\w.$])(?:${functions})${modifiers}${table}${name}`, 'dgm');
}

export const LANGUAGES: Language[] = [
  {
    files: /\.[cm]?[jt]sx?$/,
    literals: anyOf(SLASH_COMMENT, QUOTED, /`(?:\\[\s\S]|[^`\\])*`/, JS_REGEXP),
    test: jsCall('[xf]?it|x?test|specify|t\\.test|Deno\\.test'),
    suite: jsCall('[xf]?describe|x?context|suite|test\\.describe'),
    skipsThis: anyOf(
      /(?<![\w.])x(?:it|test|describe|context)\b(?=[.(])/,
      /\b(?:it|test|describe|context|suite)(?:\.\w+)*\.(?:skip|fixme|fails?|failing)\b(?!\(\w)/,
      /['"`],\s*\{[^{}]{0,100}\b(?:skip|todo): *(?:true|['"`])/,
      /(?<maybe>\b(?:it|test|describe|suite|t|this|ctx|context)\.(?:skip|skipIf|runIf|todo)\(|['"`],\s*\{ *skip\b)/,
    ),
    focuses: anyOf(
      /(?<![\w.])f(?:it|describe)\(\s*['"`]/,
      /\b(?:it|test|describe|context|suite)(?:\.\w+)*\.only\b/,
      /['"`],\s*\{ *only: *true/,
    ),
  },
  {
    files: /\.py$/,
    literals: anyOf(/(?<comment>#.*)/, TRIPLE_QUOTED, QUOTED),
    test: anyOf(/\bdef (?<name>test\w*)/),
    suite: anyOf(/^[ \t]*class (?<name>\w+)/),
    skipsNext: anyOf(/(?:@|\bmarks=)(?:\w+\.)*(?:skip|xfail|expectedFailure|(?<maybe>skipif|skipIf|skipUnless))\b/),
    skipsThis: anyOf(
      /\b__test__ = False/,
      /(?<maybe>\bpytest\.(?:skip|xfail|importorskip)\(|\.skipTest\(|\bSkipTest\b|\bpytestmark\b.*\.(?:skip|xfail))/,
    ),
  },
  {
    files: /\.go$/,
    literals: anyOf(SLASH_COMMENT, QUOTED, /`[^`]*`/),
    test: anyOf(/(?:^func (?:\([^)\n]*\) )?(?=Test|Fuzz|Example)|\bt\.Run\((?="))(?<name>\w+|"[^"]*")/),
    skipsThis: anyOf(/^\/\/go:build ignore/, /(?<maybe>\.Skip(?:f|Now)?\(|^\/\/go:build )/),
  },
  {
    files: /\.rs$/,
    literals: anyOf(SLASH_COMMENT, /\br#+"[\s\S]*?(?:"#+|(?![\s\S]))|"(?:\\[\s\S]|[^"\\])*"|'(?:\\.|[^'\\])'/),
    test: anyOf(/(?<=#\[(?:\w+::)?(?:rs)?test\b[^{};]{0,500})\bfn (?<name>\w+)/),
    skipsNext: anyOf(/#\[(?:ignore\b|(?<maybe>cfg_attr\(.*\bignore\b))/),
  },
  {
    files: /\.rb$/,
    literals: anyOf(/(?<comment>#.*|^=begin[\s\S]*?^=end)/, QUOTED),
    test: anyOf(/^[ \t]*(?:def (?=test_)|[xf]?(?:it|specify|scenario|test)[ (](?=['"]))(?<name>\w+|"[^"]*"|'[^']*')/),
    suite: anyOf(/^[ \t]*(?:RSpec\.)?[xf]?(?:describe|context|feature)[ (](?<name>[\w:]+|"[^"]*"|'[^']*')/),
    skipsThis: anyOf(
      /^[ \t]*(?:RSpec\.)?x(?:it|specify|scenario|describe|context)\b|, (?::skip\b|skip: (?:true|['"]))/,
      /(?<maybe>^[ \t]*(?:skip|pending)\b(?! *=))/,
    ),
    focuses: anyOf(/^[ \t]*(?:RSpec\.)?f(?:it|describe|context)[ (]|, (?::focus\b|focus: true)/),
  },
  {
    files: /\.(java|kt)$/,
    literals: anyOf(SLASH_COMMENT, TRIPLE_QUOTED, QUOTED),
    test: anyOf(/\b(?:void|fun) (?<=@\w*Test\b(?:(?!\b(?:void|fun) )[^;]){0,500}(?:void|fun) )(?<name>\w+|`[^`\n]*`)/),
    suite: anyOf(/\bclass (?<name>\w+)/),
    skipsNext: anyOf(/@(?:Disabled\b|Ignore\b|Test\(.*\benabled *= *false|(?<maybe>(?:Disabled|Enabled)\w+))/),
    skipsThis: anyOf(/(?<maybe>\bassume(?:True|False|That)\()/),
  },
  {
    files: /\.php$/,
    literals: anyOf(/(?<comment>\/\/.*|#(?!\[).*|\/\*(?!\*[\s*]*@test\b)[\s\S]*?(?:\*\/|(?![\s\S])))/, QUOTED),
    test: anyOf(
      /(?:\bfunction (?:(?=test)|(?<=(?:#\[Test\]|@test\b)[^{};]{0,300}))|^[ \t]*(?:it|test)\((?=['"]))(?<name>\w+|"[^"]*"|'[^']*')/,
    ),
    skipsThis: anyOf(/(?<maybe>\bmarkTest(?:Skipped|Incomplete)\(|\)->(?:skip|todo)\()/),
    focuses: anyOf(/\)->only\(\)/),
  },
];

export const ASSERTION = anyOf(
  /\b(?:debug_)?assert\w*(?:!?\(|(?:\.\w+)+\(| (?!from\b|[=}]))|\b(?:expect\w*|refute\w*|XCTAssert\w*)(?:\.soft|\.poll)?(?<!\.expect)[(<]/,
  /\bexpect \{|\b(?:Assert|require)\.(?!resolve)\w+\(|\.should\b|\.(?:must|wont)_\w+|\bpytest\.(?:raises|warns)\(/,
  /\bt\.(?:Error|Fatal|Fail)\w*\(|\bt\.(?:is|not|true|false|truthy|falsy|like|ok|same|match|regex|snapshot)\(/,
  /\bt\.(?:\w*[eE]qual|throws\w*|not[A-Z]\w*|rejects)\(/,
);
