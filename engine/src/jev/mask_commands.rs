//! Finds the commands in prose and in files, so that only their gist leaves the machine.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::command_gist;
use super::secret_looks::MASK;

/// Programs that are often given credentials. They count wherever they stand.
const CLIENTS: &str = "curl|wget|mysql[a-z]*|mariadb|psql|sqlcmd|sqlplus|mongo[a-z]*|redis-cli|cqlsh|sshpass|ldap[a-z]+\
    |smbclient|htpasswd|keytool|openssl|gpg|7z|unzip|lftp|ipmitool|twine|mosquitto_[a-z]+|[a-z]+ login|gh secret";

/// A client up to the end of its line, any program in a code span, or a line that is marked as a command.
static COMMAND: LazyLock<Regex> = LazyLock::new(|| {
    let rest = r"(?:[^`\n\\]|\\(?s:.))+";
    let any = format!("[a-z][a-z0-9_.-]* {rest}");
    let pattern = format!(r"(?m)()(?-u:\b)((?:{CLIENTS}) {rest})|(`|^[ \t]*(?:\$|RUN|(?:- )?run:) )({any})");
    Regex::new(&pattern).expect("the pattern is valid")
});
static FLAG: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[ \t\n]--?[A-Za-z]").expect("the pattern is valid"));

pub(super) fn prepare() {
    LazyLock::force(&COMMAND);
    LazyLock::force(&FLAG);
}

/// The text with each command that has a flag reduced to its gist.
pub(super) fn reduced(text: &str) -> Cow<'_, str> {
    if !FLAG.is_match(text) {
        return Cow::Borrowed(text);
    }
    COMMAND.replace_all(text, |found: &Captures| {
        let (whole, [opening, command]) = found.extract();
        let program = command.split(' ').next().unwrap_or_default();
        let is_harmless = command_gist::is_everyday_program(program) && !COMMAND.is_match(command);
        let gist = (FLAG.is_match(command) && !is_harmless).then(|| command_gist::of_command(command));
        gist.filter(|gist| gist.contains(MASK)).map_or_else(|| whole.to_owned(), |gist| format!("{opening}{gist}"))
    })
}
