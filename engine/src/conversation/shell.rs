//! What a shell command does, as far as its words tell: whether it is a deed or a check, and which lines say so.

use std::sync::LazyLock;

use foldhash::HashSet;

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
/// As a word of the name of a tool that fjcd does not know, as in `create_issue`.
const DEED_VERBS: &str = "create merge delete send publish deploy push";
/// Programs that test, build or lint whatever their arguments.
const CHECKERS: &str = "pytest jest vitest mocha rspec phpunit tox ctest tsc mypy pyright eslint ruff golangci-lint \
    rubocop shellcheck xcodebuild pdflatex latexmk unittest";
/// Programs that do so with one of [`CHECK_WORDS`].
const RUNNERS: &str = "cargo go npm pnpm yarn bun deno node dotnet mix swift zig mvn gradle gradlew make just turbo gh";
const CHECK_WORDS: &str =
    "test tests --test nextest build check checks clippy credo lint vet typecheck compile verify bench";
/// Programs whose arguments are only text to them.
const LOOKING: &str =
    "ls cat head tail sed awk grep rg find echo printf wc which cd pwd sort tr cut jq diff sleep tree";
/// Programs and subcommands that show an issue, a pull request or a page.
const FETCHES: [(&str, &str); 2] = [("gh glab jira bd", "view show api"), ("curl wget", "")];
/// How many words after a program its subcommand may stand, past options and their values.
const SUBCOMMAND_WITHIN: usize = 5;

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
    pub checks: Vec<Check<'a>>,
    /// It shows text from elsewhere, such as an issue.
    pub fetches: bool,
    /// The first program that does more than look at files.
    pub program: Option<&'a str>,
    /// The last folder that it changes to.
    pub folder: Option<&'a str>,
}

/// A test, build or lint.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub(crate) struct Check<'a> {
    /// The program and its subcommand.
    pub runner: (&'a str, &'a str),
    /// The folder that it runs in, and the first file, package or test that it is limited to.
    pub scope: (Option<&'a str>, Option<&'a str>),
}

/// What a line of a command is.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum LineRole {
    /// The shell runs it.
    Code,
    /// The first line of a here-document or a quotation, such as a commit's subject.
    Opening,
    Body,
}

pub(crate) fn purpose(command: &str) -> Purpose<'_> {
    let mut purpose = Purpose::default();
    for (line, _) in lines(command).zip(line_roles(command)).filter(|(_, role)| *role == LineRole::Code) {
        add_line(&mut purpose, line);
    }
    purpose
}

/// The purpose of a tool of which only the name is known.
pub(crate) fn purpose_of_tool(name: &str) -> Purpose<'static> {
    let own_name = name.rsplit("__").next().unwrap_or(name);
    Purpose { is_deed: own_name.split(['_', '-']).any(|word| is_among(word, DEED_VERBS)), ..Purpose::default() }
}

/// Whether this line of code, by itself, is a deed or a check.
pub(crate) fn does_something(line: &str) -> bool {
    let mut purpose = Purpose::default();
    add_line(&mut purpose, line);
    purpose.is_deed || !purpose.checks.is_empty()
}

fn add_line<'a>(purpose: &mut Purpose<'a>, line: &'a str) {
    for simple_command in line.split(['&', ';', '|', '(', ')']) {
        let words = simple_command.split_whitespace().skip_while(|word| word.contains('=')).take(24);
        let words: Vec<&str> = words.collect();
        let Some(first) = words.first().map(|word| file_name(word)) else { continue };
        let changes_nothing = words.iter().any(|word| matches!(*word, "--help" | "--version" | "--dry-run"))
            || words.windows(2).any(|pair| matches!(pair, ["stash", "list" | "show"] | ["tag", "-l" | "--list"]));
        if first == "cd" {
            purpose.folder = words.get(1).copied();
        }
        purpose.is_deed |= is_among(first, "sed perl") && words.iter().any(|word| edits_in_place(word));
        if is_among(first, LOOKING) || changes_nothing || !first.starts_with(char::is_alphabetic) {
            continue;
        }
        purpose.program.get_or_insert(first);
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
    list.contains(word) && list.split(' ').any(|known| known == word)
}

/// The role of each line of a command.
pub(crate) fn line_roles(command: &str) -> Vec<LineRole> {
    let mut roles = Vec::new();
    let mut open_quote = None;
    let mut document_end: Option<&str> = None;
    let mut is_first_of_body = false;
    for line in lines(command) {
        let body_role = if is_first_of_body { LineRole::Opening } else { LineRole::Body };
        is_first_of_body &= line.trim().is_empty();
        if let Some(end) = document_end {
            let is_end = line.trim() == end;
            roles.push(if is_end { LineRole::Code } else { body_role });
            document_end = document_end.filter(|_| !is_end);
            continue;
        }
        let starts_quoted = open_quote.is_some();
        open_quote = quote_left_open(line, open_quote);
        if starts_quoted && open_quote.is_some() && !line.contains("&&") {
            roles.push(body_role);
            continue;
        }
        roles.push(LineRole::Code);
        document_end = here_document_end(line);
        is_first_of_body = document_end.is_some() || line.ends_with(['"', '\'']);
    }
    roles
}

fn quote_left_open(line: &str, mut open: Option<u8>) -> Option<u8> {
    let mut bytes = line.bytes();
    while let Some(byte) = bytes.next() {
        match (byte, open) {
            (b'\\', None | Some(b'"')) => {
                bytes.next();
            }
            (b'#', None) if line.trim_start().starts_with('#') => break,
            (b'"' | b'\'', None) => open = Some(byte),
            _ if open == Some(byte) => open = None,
            _ => {}
        }
    }
    open
}

/// The `EOF` of `<<'EOF'`.
fn here_document_end(line: &str) -> Option<&str> {
    let rest = line.split_once("<<")?.1.trim_start_matches(['-', ' ', '\'', '"']);
    let word = rest.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next()?;
    word.starts_with(char::is_alphabetic).then_some(word)
}
