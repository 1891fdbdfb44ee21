//! The commands that print a file for another program.

use std::process::ExitCode;

use anyhow::Result;
use clap::Command;
use clap_complete::Shell;

use crate::output;

const COMPLETION_EXAMPLES: &str = "\
Examples:
  fjcd completions bash > ~/.local/share/bash-completion/completions/fjcd
  fjcd completions zsh > ~/.zfunc/_fjcd
  fjcd completions fish > ~/.config/fish/completions/fjcd.fish";

const MAN_EXAMPLES: &str = "\
Examples:
  fjcd man > ~/.local/share/man/man1/fjcd.1
  fjcd man compact > ~/.local/share/man/man1/fjcd-compact.1";

/// Print completions for a shell
#[derive(clap::Args)]
#[command(after_help = COMPLETION_EXAMPLES)]
pub struct Completions {
    shell: Shell,
}

/// Print a manual page
#[derive(clap::Args)]
#[command(after_help = MAN_EXAMPLES)]
pub struct Man {
    /// The page of this command instead of the overview
    command: Option<String>,
}

/// Print the OpenAPI description of the socket's routes
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  fjcd schema | jq '.paths | keys'")]
pub struct Schema {}

pub fn completions(args: &Completions, mut cli: Command) -> Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut cli, "fjcd", &mut script);
    print(script)
}

pub fn man(args: &Man, mut cli: Command) -> Result<ExitCode> {
    cli.build();
    let command = args.command.as_ref().map_or(Some(&cli), |name| cli.find_subcommand(name));
    let command = command.ok_or_else(|| output::hinted("there is no such command", "`fjcd --help` lists them"))?;
    let mut page = Vec::new();
    clap_mangen::Man::new(command.clone()).render(&mut page)?;
    print(page)
}

pub fn schema() -> Result<ExitCode> {
    print(format!("{:#}\n", fjcd_client::wire::openapi()).into())
}

fn print(bytes: Vec<u8>) -> Result<ExitCode> {
    output::print(&String::from_utf8(bytes)?).map(|()| ExitCode::SUCCESS)
}
