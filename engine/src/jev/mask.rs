//! Masks secrets in what leaves the machine.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};
use serde_json::Value;

use super::mask_nested::{self, nested_values};
pub use super::secret_looks::MASK;
use super::secret_looks::{is_mixed, is_placeholder, is_variable, looks_generated, looks_random};
use super::{command_gist, mask_commands, mask_words};
use crate::hosts::{CallInfo, CallKind};
use crate::text::{is_same_name, map_strings};

/// The words that mark a name as that of a secret. Such a word has to end the name: `token_count` is no secret.
const SECRET_NAME: &str = r"(?i:pass(?:word|wd|phrase)|[_.-]pass|\bpass|[_.-]pwd|secret|token|credentials?|[_.-]auth|[_.-]pat|(?:api|access|secret|private|signing|encryption|master|account|license|auth|client|app|session)[_.-]?key(?:[_.-]?base)?)|_KEY";

/// A command, or a flag of one, that reads a secret from standard input.
const READS_SECRET: &str = concat!(
    r"(?:--[\w-]*(?:pass\w*|token|secret|key)-stdin|--with-(?:token|api-key)|--pass\w*-fd[ =]0|-pass(?:in|out)? stdin",
    r"|\bsudo(?: +-\w+(?: +\w+)?)*? +(?:-[a-zA-Z]*S[a-zA-Z]*|--stdin)|\b(?:ch|smb)passwd|\b(?:ht)?passwd +-[\w-]+|\bkinit|\bcryptsetup",
    r"|\b(?:docker|podman|vault|npm) login|\bsecrets? (?:set|put|create|versions add))\b",
);

/// A kind of secret. The first group that matches is masked; with no group, the whole match.
struct Rule {
    pattern: &'static str,
    /// Tells a secret from code that only mentions one, given the whole match and the group.
    confirm: fn(&str, &str) -> bool,
}

const fn always(pattern: &'static str) -> Rule {
    Rule { pattern, confirm: |_, _| true }
}

const fn unless_placeholder(pattern: &'static str) -> Rule {
    Rule { pattern, confirm: |_, value| !is_placeholder(value) }
}

/// A rule for what is piped to a command that reads a secret. Even a plain word such as `password` is masked there.
const fn unless_variable(pattern: &'static str) -> Rule {
    Rule { pattern, confirm: |_, value| !is_variable(value.trim_matches(['"', '\'', '\\'])) }
}

const RULES: &[Rule] = &[
    always(r"(?s)-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----|\z)"),
    // A line of a key whose header an earlier compaction cut.
    Rule { pattern: r"(?m)^[ \t]*([A-Za-z0-9+/]{60,76}={0,2})\r?$", confirm: |_, line| is_mixed(line) },
    Rule { pattern: r"\b(?:sk|ts|tsk|xai|pplx|gsk|r8)[-_][A-Za-z0-9_-]{20,}", confirm: |_, key| looks_random(key) },
    always(concat!(
        r"\b(?:sk-(?:ant|proj|or)-[\w-]{16,}|[sr]k_(?:live|test)_\w{10,}|whsec_[\w+/=]{20,}",
        r"|gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}|gl(?:pat|rt|dt|ptt)-[\w.-]{16,}",
        r"|xox[abeprs]-[\w-]{10,}|xapp-\d-[\w-]{10,}|(?:AKIA|ASIA)[A-Z0-9]{16}\b|AIza[\w-]{30,}|ya29\.[\w.-]{20,}",
        r"|GOCSPX-[\w-]{20,}|npm_[A-Za-z0-9]{30,}|pypi-Ag[\w-]{30,}|hf_[A-Za-z0-9]{30,}|dckr_pat_[\w-]{20,}",
        r"|do[por]_v1_[a-f0-9]{40,}|shp(?:at|ss|ca|pa)_[a-fA-F0-9]{30,}|SG\.[\w-]{16,}\.[\w-]{16,}|SK[a-f0-9]{32}\b",
        r"|hv[sb]\.[\w-]{20,}|lin_api_\w{30,}|sbp_[a-f0-9]{30,}|AGE-SECRET-KEY-1[A-Z0-9]{40,}",
        r"|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*|\d{8,10}:AA[\w-]{30,})",
    )),
    always(r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([\w/-]{16,})"),
    unless_placeholder(r#"://[^\s/:@"']*:([^\s/"']+)@"#),
    // A password with a slash. One that starts with a digit cannot be told from a port and a path.
    unless_placeholder(r#"://[\w.-]*:([^\s/"'\d][^\s"'@]*)@"#),
    unless_placeholder(r#"://([\w-]{20,})@"#),
    unless_placeholder(r#"(?i)[?&](?:sig|signature|key|x-amz-signature|x-goog-signature)=([^\s&"']{12,})"#),
    Rule {
        pattern: r#"(?i)authorization\\?["']?\s*[:=]\s*\\?["']?(?:(?:bearer|basic|token|digest|apikey) +([^\s"'\\`]+)|([\w+/=.~-]{16,}))"#,
        confirm: |_, value| !is_placeholder(value) && value.len() > 5,
    },
    Rule { pattern: r"(?i)\bbearer +([\w+/=.~-]{12,})", confirm: |_, token| looks_random(token) },
    unless_placeholder(r#"(?i)\bcookie\\?["']?: *\\?["']?([\w.-]+=[^\r\n"']+)"#),
    // The data source of Go's drivers, and an address with no scheme.
    unless_placeholder(r#"\b[\w.-]+:([^\s"'/]+)@(?:tcp\(|unix\(|localhost\b|/\w|[\w.-]+:\d)"#),
    // A variable as `env` prints it. Its name may say nothing.
    Rule { pattern: r#"\b[A-Z][A-Z0-9_]+=["']?([\w+/=.~-]{16,})"#, confirm: |_, value| looks_generated(value) },
    Rule {
        pattern: r#"--[\w-]*?(?:password|passwd|passphrase|secret|token|api-key|apikey|access-key|secret-key) +(?:"([^"\n]+)"|'([^'\n]+)'|([^\s"'`-][^\s"'`]{3,}))"#,
        confirm: |_, value| !is_placeholder(value),
    },
    // A secret on standard input: from a pipe, a here-string or a process, and a here-document.
    unless_variable(concat!(
        r#"\b(?:echo|printf|yes)(?: +-[neE-]+)*(?: +["']?%s(?:\\n)?["']?)? +"#,
        r#"((?:"[^"\n]*"|'[^'\n]*'|\\.|[^\n|;&"'\\])+?)(?:\s|\\\n)*\|\s*(?:[^\n;&]|\\\n)*?STDIN"#,
    )),
    unless_variable(
        r#"STDIN(?:[^\n|;&<]|\\\n)*(?:<<< *|< *<\((?:echo|printf) +)((?:"[^"\n]*"|'[^'\n]*'| *[^\s|;&"')])+)"#,
    ),
    unless_variable(concat!(
        r#"(?:STDIN[^\n|;&<]*<<-? *["']?\w+["']?[^\n]*|<<-? *["']?\w+["']? *\|[^\n;&]*?STDIN[^\n]*)"#,
        r"\n((?s:.+?))(?:\n\s*[A-Z_]+(?:\n|\z)|\z)",
    )),
    unless_placeholder(r"(?i)\b(?:identified by|with (?:encrypted )?password) +'([^'\n]+)'"),
    Rule {
        pattern: r#"(?i)\b(?:password|passphrase|api key|token|secret) (?:is:? +)?["'`]?([^\s"'`]{6,})"#,
        confirm: |_, word| {
            word.bytes().any(|b| b.is_ascii_digit()) && !word.contains(['(', '/', '=']) && !is_placeholder(word)
        },
    },
    Rule {
        pattern: r#"(?:NAME)\\?["']?\]?(?:: ?&?\w+ =|[ \t]*(?::=|=>|[:=]))[ \t]*(?:\\"([^"\n]+?)\\"|"((?:[^"\\\n]|\\.)+)"|'([^'\n]+)'|([^\s"'`=\\][^\s"'`]*))"#,
        confirm: is_assigned_secret,
    },
    // A name with a suffix, or one that is only near its value, is weak evidence. So the value must look generated.
    Rule {
        pattern: concat!(
            r#"(?:NAME|(?i:\bpwd|_pw))(?:_[A-Z0-9]+)*\\?["']?"#,
            r#"(?:,?\s*["']?value["']?: *|: *[|>]-?\s+|:-|[,=:>] *| +)\\?["']?([^\s"'`<;,)}\\$][^\s"'`<;,)}\\]{7,})"#,
        ),
        confirm: |_, value| looks_generated(value),
    },
];

static PATTERNS: LazyLock<Vec<Regex>> = LazyLock::new(|| RULES.iter().map(|rule| compile(rule.pattern)).collect());
static SECRET_KEY: LazyLock<Regex> = LazyLock::new(|| compile("(?:NAME|(?i:authorization|cookie))$"));
/// Keys that mark secrets only if their value is a list or an object: `"auth": "oauth"` is no secret.
static SECRETS_KEY: LazyLock<Regex> = LazyLock::new(|| compile("(?i:secrets|passwords|api[_-]?keys|^auths?)$"));

/// ASCII classes keep the patterns quick to compile and to run.
fn compile(pattern: &str) -> Regex {
    let pattern = pattern.replace("NAME", SECRET_NAME).replace("STDIN", READS_SECRET);
    RegexBuilder::new(&pattern).unicode(false).build().expect("the patterns are valid")
}

/// Compiles the patterns ahead of the first compaction.
pub fn prepare() {
    LazyLock::force(&PATTERNS);
    LazyLock::force(&SECRET_KEY);
    LazyLock::force(&SECRETS_KEY);
    mask_nested::prepare();
    mask_commands::prepare();
    mask_words::prepare();
}

/// The text with every secret replaced by [`MASK`].
pub fn mask(text: &str) -> Cow<'_, str> {
    let masked = mask_patterns(text);
    match mask_commands::reduced(&masked) {
        Cow::Borrowed(_) => masked,
        Cow::Owned(reduced) => Cow::Owned(reduced),
    }
}

/// A shell command's gist: its programs, subcommands, flags and paths, with [`MASK`] for the rest.
pub fn mask_command(command: &str) -> String {
    mask_patterns(&command_gist::of_command(command)).into_owned()
}

/// Like [`mask_value`], for a call that may run a command under a key of any name.
pub fn mask_input(input: &Value, call: &CallInfo) -> Value {
    let CallKind::RunCommand { command } = call.kind else { return mask_value(input) };
    mask_value(&map_strings(input, &mut |text| if text == command { mask_command(text) } else { text.to_owned() }))
}

fn mask_patterns(text: &str) -> Cow<'_, str> {
    let mut secrets: Vec<Range<usize>> = nested_values(text, holds_secrets);
    secrets.extend(mask_words::suspects(text));
    secrets.retain(|value| !is_placeholder(&text[value.clone()]));
    for (rule, pattern) in RULES.iter().zip(PATTERNS.iter()).filter(|(_, pattern)| pattern.is_match(text.as_bytes())) {
        for groups in pattern.captures_iter(text.as_bytes()) {
            let whole = groups.get_match().range();
            let secret = groups.iter().skip(1).flatten().next().map_or(whole.clone(), |group| group.range());
            let [whole, secret] =
                [whole, secret].map(|at| text.floor_char_boundary(at.start)..text.ceil_char_boundary(at.end));
            if (rule.confirm)(&text[whole], &text[secret.clone()]) {
                secrets.push(secret);
            }
        }
    }
    if secrets.is_empty() {
        return Cow::Borrowed(text);
    }
    secrets.sort_by_key(|secret| secret.start);
    let mut masked = String::with_capacity(text.len());
    let mut done = 0;
    for secret in secrets {
        if secret.start >= done {
            masked += &text[done..secret.start];
            masked += MASK;
        }
        done = done.max(secret.end);
    }
    Cow::Owned(masked + &text[done..])
}

/// A copy of a tool's input with secrets masked at any depth. A value under a key such as `password` is masked whole.
pub fn mask_value(value: &Value) -> Value {
    mask_under(false, value)
}

fn mask_under(secret_key: bool, value: &Value) -> Value {
    match value {
        Value::String(text) if secret_key && !is_placeholder(text) => MASK.into(),
        Value::Number(_) if secret_key => MASK.into(),
        Value::String(text) => mask(text).into(),
        Value::Array(items) => {
            // In an argument list, the value follows its flag.
            let flags =
                [None].into_iter().chain(items.iter().map(|item| item.as_str().filter(|flag| flag.starts_with("--"))));
            items
                .iter()
                .zip(flags)
                .map(|(item, flag)| mask_under(secret_key || flag.is_some_and(names_secret), item))
                .collect()
        }
        Value::Object(fields) => {
            // `{"name": "DB_PASSWORD", "value": "…"}` is an assignment too, and so is typing into a browser's field.
            let is_password_field = |text: &str| text.len() < 100 && text.to_lowercase().contains("passw");
            let named =
                ["name", "key"].iter().any(|key| fields.get(*key).and_then(Value::as_str).is_some_and(names_secret))
                    || fields.values().filter_map(Value::as_str).any(is_password_field);
            let field = |(key, item): (&String, &Value)| {
                let is_telling =
                    if item.is_object() || item.is_array() { holds_secrets(key) } else { names_secret(key) };
                let is_secret = secret_key || is_telling || (named && (key == "value" || key == "text"));
                (mask(key).into_owned(), mask_under(is_secret, gist_under(key, item).as_ref().unwrap_or(item)))
            };
            fields.iter().map(field).collect()
        }
        other => other.clone(),
    }
}

/// The gist of a command or a list of arguments, if the key says that the value is one.
fn gist_under(key: &str, value: &Value) -> Option<Value> {
    let has_program = ["command", "cmd", "argv"].iter().any(|name| is_same_name(key, name));
    match value {
        Value::String(command) if has_program => Some(command_gist::of_command(command).into()),
        Value::Array(items) if has_program || key == "args" => {
            let words: Vec<String> =
                items.iter().map(|item| item.as_str().map(str::to_owned)).collect::<Option<_>>()?;
            Some(command_gist::of_words(&words, has_program).into())
        }
        _ => None,
    }
}

fn names_secret(name: &str) -> bool {
    SECRET_KEY.is_match(name.as_bytes())
}

fn holds_secrets(name: &str) -> bool {
    names_secret(name) || SECRETS_KEY.is_match(name.as_bytes())
}

/// Whether the value assigned to a secret's name is a real secret. A quoted literal is, and so is a shell-style
/// assignment. A bare value after `: ` or ` = ` may be a type or an expression, so its shape decides.
fn is_assigned_secret(assignment: &str, value: &str) -> bool {
    if is_placeholder(value) {
        return false;
    }
    if assignment.ends_with(['"', '\'']) {
        return true;
    }
    let name = &assignment[..assignment.len() - value.len()];
    let bare = value.trim_end_matches([',', ';', ')', '}', '.']);
    let is_name = bare.chars().all(|letter| letter.is_ascii_alphabetic() || "_.?!&*:".contains(letter));
    let is_call =
        bare.split_once(['(', '[', '<']).is_some_and(|(callee, _)| !callee.contains(|c: char| c.is_ascii_digit()));
    let is_shouted = !name.contains(|letter: char| letter.is_ascii_lowercase());
    let is_password = name.to_ascii_lowercase().contains("pass") && !name.eq_ignore_ascii_case("pass: ");
    let is_plain_word = bare.len() == value.len() && bare.chars().all(|letter| letter.is_ascii_alphabetic());
    match (name.ends_with('=') && !name.contains(' '), is_call, is_name) {
        (true, ..) if is_shouted => true,
        (_, true, _) => false,
        (true, _, true) => is_plain_word,
        (false, _, true) => {
            is_plain_word && (looks_random(bare) || (is_password && name.ends_with(": ") && bare.len() >= 6))
        }
        (_, _, false) => bare.len() >= 4,
    }
}
