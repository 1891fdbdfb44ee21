//! Reduces a shell command to its gist: programs, subcommands, flags and paths.
//!
//! No list can hold every way to pass a secret, so a word stays only if it is known to be harmless.

use url::Url;

use super::secret_looks::{MASK, is_variable, looks_generated};
use crate::conversation::shell_lines::here_document_end;

/// Programs that take no credentials, unless the command has one of [`CREDENTIAL_WORDS`]. Their plain words stay.
const EVERYDAY_PROGRAMS: &str = "ls cat head tail grep rg find fd wc cd tree stat du diff sort uniq cut jq mkdir rm cp mv \
    touch chmod which sleep git jj cargo go npm npx pnpm yarn bun make just pytest jest vitest tsc eslint ruff mypy";
const CREDENTIAL_WORDS: [&str; 11] =
    ["login", "config", "auth", "token", "pass", "secret", "key", "credential", "otp", "publish", "user"];
/// The words that stay after any other program.
const SUBCOMMANDS: &str = "add api apply auth branch build check checks clean clone close comment commit compose config \
    configure cp create delete deploy describe destroy dev diff down dump edit exec export fetch fmt format generate get \
    import info init inspect install issue lint list log login logout logs ls merge migrate new plan pod pods pr ps \
    publish pull push put registry release remove repo reset restart restore review rm rollback run s3 search secret \
    secrets serve set show start status stop sync tag test uninstall up update upgrade upload version view watch";
/// Another program follows these.
const PREFIXES: &str = "sudo env time nohup exec xargs if then else do while until !";
const EXTENSIONS: &str = "c cc cfg conf cpp cs css csv db env ex exs go gz h html ini java js json jsonl jsx kt lock log \
    md mjs pdf php png py rb rs sh sql svg swift tar tf toml ts tsx txt vue xml yaml yml zip";
/// A longer bundle, as in `-psecret`, may end in a value.
const MOST_BUNDLED_FLAGS: usize = 3;
const MOST_DIGITS: usize = 3;

/// The command with [`MASK`] in place of every other word.
pub(super) fn of_command(command: &str) -> String {
    let command = without_here_documents(command);
    let mut gist = String::new();
    for (simple, separator) in simple_commands(&command) {
        match shlex::split(simple) {
            Some(mut words) => {
                // A continued line leaves an empty word.
                words.retain(|word| !word.is_empty());
                gist += &of_words(&words, true).join(" ");
            }
            None => gist += MASK,
        }
        gist += &match separator {
            "\n" => separator.to_owned(),
            ";" => "; ".to_owned(),
            _ => format!(" {separator} "),
        };
    }
    gist.trim().to_owned()
}

/// The same for a command that is split already. Without `has_program`, all are arguments.
pub(super) fn of_words(words: &[String], has_program: bool) -> Vec<String> {
    let mut gist = Vec::new();
    let mut rest = words;
    let mut is_everyday = false;
    while has_program
        && let [word, later @ ..] = rest
        && !word.starts_with('-')
    {
        rest = later;
        let is_program = is_path(word) || (is_name(word) && !word.contains(char::is_uppercase));
        gist.push(if is_program || is_among(word, PREFIXES) { word.clone() } else { argument(word, false) });
        if !word.contains('=') && !is_among(word, PREFIXES) {
            is_everyday = is_everyday_program(word) && !rest.iter().any(|word| mentions_credentials(word));
            break;
        }
    }
    gist.extend(rest.iter().map(|word| argument(word, is_everyday)));
    gist
}

pub(super) fn is_everyday_program(word: &str) -> bool {
    is_among(word, EVERYDAY_PROGRAMS)
}

fn mentions_credentials(word: &str) -> bool {
    let lower_case = word.to_ascii_lowercase();
    !is_path(word) && CREDENTIAL_WORDS.iter().any(|known| lower_case.contains(known))
}

fn argument(word: &str, is_everyday: bool) -> String {
    if let Some((name, value)) = word.split_once('=').filter(|(name, value)| is_name(name) && !value.is_empty()) {
        let name = if name.starts_with('-') { flag(name, false) } else { name.to_owned() };
        return format!("{name}={}", operand(value, false));
    }
    if word.starts_with('-') { flag(word, is_everyday) } else { operand(word, is_everyday) }
}

fn flag(word: &str, is_everyday: bool) -> String {
    let letters = word.trim_start_matches('-');
    let is_word = letters.chars().all(|letter| letter.is_ascii_lowercase() || letter == '-');
    let is_bundle = letters.len() <= MOST_BUNDLED_FLAGS && letters.chars().all(|it| it.is_ascii_alphanumeric());
    if is_bundle || (is_word && (is_everyday || word.starts_with("--"))) {
        return word.to_owned();
    }
    format!("{}{MASK}", crate::text::head(word, 2))
}

fn operand(word: &str, is_everyday: bool) -> String {
    if word.contains("://") {
        return address(word).unwrap_or_else(|| MASK.into());
    }
    let is_count = word.len() <= MOST_DIGITS && word.chars().all(|letter| letter.is_ascii_digit());
    let is_redirection = word.chars().all(|letter| "<>&12.".contains(letter)) || word.ends_with(">/dev/null");
    let is_plain_variable = is_variable(word) && is_name(word.trim_matches(['$', '{', '}']));
    let is_harmless = is_count || is_redirection || is_plain_variable || is_path(word) || is_among(word, SUBCOMMANDS);
    if is_harmless || (is_everyday && is_plain_text(word)) { word.to_owned() } else { MASK.into() }
}

/// The host alone, since a path or a query may hold a token.
fn address(word: &str) -> Option<String> {
    let url = Url::parse(word).ok().filter(|_| !word.contains('@'))?;
    let host = url.host_str().filter(|host| is_name(host))?;
    let rest = if matches!(url.path(), "" | "/") && url.query().is_none() { "" } else { MASK };
    Some(format!("{}://{host}/{rest}", url.scheme()))
}

fn is_path(word: &str) -> bool {
    let has_extension = word.rsplit_once('.').is_some_and(|(_, extension)| is_among(extension, EXTENSIONS));
    let has_shape =
        has_extension || word.ends_with('/') || ["/", "./", "../", "~/"].iter().any(|it| word.starts_with(it));
    let is_part = |part: &str| part.chars().all(|letter| letter.is_alphanumeric() || "_-.~*".contains(letter));
    // As in `sed s/old/new/`.
    has_shape && !word.starts_with("s/") && word.split('/').all(|part| is_part(part) && !looks_generated(part))
}

fn is_name(word: &str) -> bool {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "_-.".contains(letter);
    !word.is_empty() && word.chars().all(is_plain) && !looks_generated(word)
}

/// Words or a pattern, with nothing of the mix of letters and digits that a password has.
fn is_plain_text(text: &str) -> bool {
    let is_mixed = |word: &str| word.contains(char::is_alphabetic) && word.contains(char::is_numeric);
    !text.contains(['=', '@']) && !text.split(|letter: char| !letter.is_alphanumeric()).any(is_mixed)
}

fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

/// A here-document's lines are data, and its quotes need not pair up.
fn without_here_documents(command: &str) -> String {
    let mut code = String::new();
    let mut lines = command.lines();
    while let Some(line) = lines.next() {
        code += line;
        code += "\n";
        if let Some(end) = here_document_end(line).filter(|_| !line.contains("<<<")) {
            lines.find(|line| line.trim() == end);
        }
    }
    code
}

/// Each simple command with the operator or line break that ends it. The library splits only words.
fn simple_commands(command: &str) -> Vec<(&str, &str)> {
    let bytes = command.as_bytes();
    let mut commands = Vec::new();
    let (mut start, mut at) = (0, 0);
    let mut quote = None;
    while let Some(&byte) = bytes.get(at) {
        // An operator inside a word is likelier to be part of a password that nobody quoted.
        let is_spaced = |end: usize| bytes.get(end).is_none_or(u8::is_ascii_whitespace);
        let end = at + if matches!(byte, b'|' | b'&') && bytes.get(at + 1) == Some(&byte) { 2 } else { 1 };
        match (byte, quote) {
            (b'\\', None | Some(b'"')) => at += 1,
            (b'#', None) if at == start || bytes[at - 1].is_ascii_whitespace() => {
                at += command[at..].find('\n').unwrap_or(bytes.len() - at) - 1;
            }
            (b'"' | b'\'', None) => quote = Some(byte),
            (b'\n' | b';' | b'|' | b'&', None) if byte == b'\n' || is_spaced(end) => {
                commands.push((&command[start..at], &command[at..end]));
                (start, at) = (end, end - 1);
            }
            _ if quote == Some(byte) => quote = None,
            _ => {}
        }
        at += 1;
    }
    commands.push((&command[start..], ""));
    commands
}
