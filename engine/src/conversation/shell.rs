//! What a shell command does, as far as its words tell: whether it is a deed or a check, and which lines say so.

use std::sync::LazyLock;

use foldhash::HashSet;

use super::shell_lines;
use crate::text::lines;

/// Programs, and the subcommands with which they change something that outlasts the conversation.
const DEEDS: [(&str, &str); 9] = [
    ("git jj", "commit push pull merge rebase tag cherry-pick revert reset stash checkout switch clone -D"),
    ("jj", "describe"),
    ("rm", "-rf -fr -r"),
    ("npm", "ci"),
    ("prisma drizzle-kit supabase", "push reset"),
    ("gh glab", "create merge close reopen comment edit delete upload"),
    (
        "npm pnpm yarn bun cargo pip pip3 uv poetry brew apt apt-get gem go dotnet composer",
        "add install remove uninstall publish upgrade update get",
    ),
    ("alembic helm", "install upgrade downgrade rollback"),
    ("docker kubectl terraform pulumi", "push apply destroy delete up"),
];
/// As any word of a command, alone or as in `db:migrate`.
const DEED_WORDS: &str = "migrate deploy deploy.sh release.sh DROP TRUNCATE ALTER";
/// A tool or a subcommand with one of these words only looks, unless it also has one of [`DEED_VERBS`].
const LOOKING_VERBS: &str = "get list ls search read fetch find query view show describe status log logs diff blame grep \
    info inspect lookup resolve snapshot screenshot docs context lsp output recall ready rev-parse branch ps tree version \
    ls-files ls-remote ls-tree check-ignore merge-base cat-file shortlog reflog remote";
const DEED_VERBS: &str =
    "create merge delete send publish deploy push update set add remove write post put run execute";
/// Such tools are called by the dozen, and what they change is mostly a page in a browser.
const BROWSING_WORDS: &str = "browser computer navigate click scroll hover wait evaluate javascript tabs page";
/// With one of these, a request writes.
const WRITING_OPTIONS: &str = "POST PUT PATCH DELETE -XPOST -XPUT -XPATCH -XDELETE -d --data --data-raw --data-binary \
    --data-urlencode --json -F --form -T --upload-file --post-data";
/// Programs that test, build or lint whatever their arguments.
const CHECKERS: &str = "pytest jest vitest mocha rspec phpunit tox ctest tsc mypy pyright eslint ruff golangci-lint \
    rubocop shellcheck xcodebuild pdflatex latexmk unittest";
/// Programs that do so with one of [`CHECK_WORDS`].
const RUNNERS: &str = "cargo go npm pnpm yarn bun deno node dotnet mix swift zig mvn gradle gradlew make just turbo gh";
const CHECK_WORDS: &str =
    "test tests --test nextest build check checks clippy credo lint vet typecheck compile verify bench";
/// Programs whose arguments are only text to them.
const LOOKING: &str = "ls cat head tail sed awk grep rg find echo printf wc which cd pwd sort tr cut jq diff sleep tree \
    uniq stat file du df date env true test nl xxd od less strings lsof ps pgrep basename dirname realpath column comm \
    for do done if then else fi while set export source exit type command read";
/// Programs and subcommands that show an issue, a pull request or a page.
const FETCHES: [(&str, &str); 2] = [("gh glab jira bd", "view show api"), ("curl wget", "")];
/// How many words after a program its subcommand may stand, past options and their values.
const SUBCOMMAND_WITHIN: usize = 5;
/// No more of one command could be named.
const MOST_CHANGES: usize = 3;

/// Every program of the lists above. Most words of a command are none of them, which one lookup tells.
static PROGRAMS: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    let lists = DEEDS.iter().chain(&FETCHES).map(|(programs, _)| *programs).chain([CHECKERS, RUNNERS]);
    lists.flat_map(|list| list.split(' ')).collect()
});

/// What a command is for.
#[derive(Clone, Debug, Default)]
pub(crate) struct Purpose<'a> {
    /// It commits, pushes, opens a pull request, installs, migrates, edits a file in place or the like.
    pub is_deed: bool,
    /// The programs with their subcommands, or the tool, that may have changed something: all but those known to look.
    pub changes: Vec<(&'a str, &'a str)>,
    pub checks: Vec<Check<'a>>,
    /// It shows text from elsewhere, such as an issue.
    pub fetches: bool,
    /// The first program that does more than look at files.
    pub program: Option<&'a str>,
    /// The last folder that it changes to.
    pub folder: Option<&'a str>,
}

impl<'a> Purpose<'a> {
    fn add_change(&mut self, change: (&'a str, &'a str)) {
        if self.changes.len() < MOST_CHANGES && !self.changes.contains(&change) {
            self.changes.push(change);
        }
    }
}

/// A test, build or lint.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub(crate) struct Check<'a> {
    /// The program and its subcommand.
    pub runner: (&'a str, &'a str),
    /// The folder that it runs in, and the first file, package or test that it is limited to.
    pub scope: (Option<&'a str>, Option<&'a str>),
}

pub(crate) fn purpose(command: &str) -> Purpose<'_> {
    let mut purpose = Purpose::default();
    for (line, _) in lines(command).zip(shell_lines::roles(command)).filter(|(_, role)| role.is_code()) {
        add_line(&mut purpose, line);
    }
    purpose
}

/// The purpose of a tool of which only the name is known.
pub(crate) fn purpose_of_tool(name: &str) -> Purpose<'_> {
    let own_name = name.rsplit("__").next().unwrap_or(name);
    let mut spaced = String::new();
    for letter in own_name.chars() {
        spaced.extend(letter.is_ascii_uppercase().then_some(' '));
        spaced.push(letter.to_ascii_lowercase());
    }
    let has_word = |list: &str| spaced.split([' ', '_', '-']).any(|word| !word.is_empty() && is_among(word, list));
    let first_word = spaced.trim_start().split([' ', '_', '-']).next().unwrap_or_default();
    let only_looks = is_among(first_word, LOOKING_VERBS) || (has_word(LOOKING_VERBS) && !has_word(DEED_VERBS));
    Purpose {
        is_deed: !only_looks && !has_word(BROWSING_WORDS),
        changes: Vec::from_iter((!only_looks).then_some((own_name, ""))),
        ..Purpose::default()
    }
}

/// Whether this line of code, by itself, is a deed or a check.
pub(crate) fn does_something(line: &str) -> bool {
    let mut purpose = Purpose::default();
    add_line(&mut purpose, line);
    purpose.is_deed || !purpose.checks.is_empty()
}

fn add_line<'a>(purpose: &mut Purpose<'a>, line: &'a str) {
    let mut open_quote = None;
    for simple_command in line.split(['&', ';', '|', '(', ')']) {
        // What is quoted may be a command for another shell, or just as well a pattern.
        let is_quoted = open_quote.is_some();
        open_quote = shell_lines::quote_left_open(simple_command, open_quote);
        let words = simple_command.split_whitespace().skip_while(|word| word.contains('=')).take(24);
        let words: Vec<&str> = words.collect();
        let Some(first) = words.first().map(|word| file_name(word)) else { continue };
        let changes_nothing = words.iter().any(|word| matches!(*word, "--help" | "--version" | "--dry-run"))
            || words.windows(2).any(|pair| matches!(pair, ["stash", "list" | "show"] | ["tag", "-l" | "--list"]));
        if first == "cd" {
            purpose.folder = words.get(1).copied();
        }
        purpose.is_deed |= is_among(first, "sed perl") && words.iter().any(|word| edits_in_place(word));
        let writes_a_file =
            words.windows(2).any(|pair| matches!(pair, [">" | ">>", file] if !file.starts_with("/dev/")));
        if writes_a_file || (purpose.is_deed && is_among(first, "sed perl")) {
            purpose.add_change((first, ""));
        }
        if is_among(first, LOOKING) || changes_nothing || !first.starts_with(char::is_alphabetic) {
            continue;
        }
        purpose.program.get_or_insert(first);
        let sends = is_among(first, "curl wget http") || words.starts_with(&["gh", "api"]);
        let (was_deed, checks_before) = (purpose.is_deed, purpose.checks.len());
        purpose.is_deed |= sends && words.iter().any(|word| is_among(word, WRITING_OPTIONS));
        // The program may stand behind a wrapper, as in `uv run pytest` or `sudo apt install`.
        for (at, word) in words.iter().enumerate() {
            let program = file_name(word);
            let arguments = || words[at + 1..].iter().copied().take(SUBCOMMAND_WITHIN);
            let runs = |(programs, subcommands): &(&str, &str)| {
                is_among(program, programs)
                    && (subcommands.is_empty() || arguments().any(|word| is_among(word, subcommands)))
            };
            purpose.is_deed |= program.split([':', '"']).any(|part| is_among(part, DEED_WORDS));
            if at >= 2 && !PROGRAMS.contains(program) {
                continue;
            }
            purpose.is_deed |= DEEDS.iter().any(runs);
            purpose.fetches |= FETCHES.iter().any(runs);

            let subcommand = if is_among(program, CHECKERS) {
                Some("")
            } else if is_among(program, RUNNERS) {
                arguments().find(|word| is_among(word.split(':').next().unwrap_or(word), CHECK_WORDS))
            } else {
                (at < 2 && is_test_script(word)).then_some("")
            };
            if let Some(subcommand) = subcommand {
                let limits = |word: &&str| *word != subcommand && *word != "run" && !word.starts_with(['-', '2', '>']);
                let scope = (purpose.folder, arguments().find(limits));
                purpose.checks.push(Check { runner: (program, subcommand), scope });
            }
        }
        let is_word =
            |word: &&str| word.starts_with(char::is_lowercase) && word.chars().all(|it| it.is_lowercase() || it == '-');
        let mut subcommands =
            words[1..].iter().copied().take_while(|word| !word.contains(['"', '\''])).filter(is_word).take(2);
        let subcommand = subcommands.clone().next().unwrap_or_default();
        let only_looks =
            sends || purpose.checks.len() > checks_before || subcommands.any(|it| is_among(it, LOOKING_VERBS));
        if purpose.is_deed && !was_deed {
            purpose.changes.insert(0, (first, subcommand));
        } else if !only_looks && !is_quoted {
            purpose.add_change((first, subcommand));
        }
    }
}

fn edits_in_place(option: &str) -> bool {
    ["-i", "-pi", "-0pi", "--in-place"].iter().any(|start| option.starts_with(start))
}

fn is_test_script(word: &str) -> bool {
    let stem = file_name(word).split('.').next().unwrap_or_default();
    word.contains(['/', '.']) && stem.split(['-', '_']).any(|part| is_among(part, CHECK_WORDS))
}

fn file_name(word: &str) -> &str {
    word.rsplit('/').next().unwrap_or(word)
}

fn is_among(word: &str, list: &str) -> bool {
    !word.is_empty() && list.contains(word) && list.split(' ').any(|known| known == word)
}
