use std::io::{self, IsTerminal, Write};
use std::num::NonZeroUsize;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use fjcd_client::wire::{Media, RecallRequest, Recalled};

use super::request::ask;
use crate::output;

const EXAMPLES: &str = "\
A pipe or file gets the text byte for byte. On a terminal, control codes are spelled out.
A result that is only an image or a PDF is written as that file, and never to a terminal.

Examples:
  fjcd recall 7k2m9x4q0b1c                           The call's result
  fjcd recall 7k2m9x4q0b1c --image 2 > shot.png      Its second image
  fjcd recall 7k2m9x4q0b1c --input | jq -r .content  What a Write wrote";

/// Print something that was cut
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// From a note in the conversation, `fjcd show` or `fjcd search`
    #[arg(value_name = "REF")]
    reference: String,
    /// Print the call's input, as JSON, instead of its result
    #[arg(long, conflicts_with = "json")]
    input: bool,
    /// Write the result's Nth image or document, counted from 1
    #[arg(long, value_name = "N", conflicts_with_all = ["input", "json"])]
    image: Option<NonZeroUsize>,
    /// Print the input, the result and where they came from, as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let hint = "`fjcd search TEXT` finds what the archive still has";
    let recalled: Recalled = ask("/v1/recall", &RecallRequest { reference: args.reference }, hint)?;
    if args.json {
        output::json(&recalled)?;
    } else if args.input {
        output::json(&recalled.input)?;
    } else if let Some(number) = args.image {
        write_file(&recalled.reference, &recalled.media, number.get())?;
    } else {
        write_result(&recalled)?;
    }
    Ok(ExitCode::SUCCESS)
}

fn write_result(Recalled { reference, result, media, .. }: &Recalled) -> Result<()> {
    if media.is_empty() {
        return output::exact(result);
    }
    let count = media.len();
    let hint = format!("`fjcd recall {reference} --image N > FILE` saves one");
    if !result.is_empty() {
        output::exact(result)?;
        output::aside(&format!("Images or documents in this result: {count}. {hint}."));
        return Ok(());
    }
    if count > 1 {
        return Err(output::hinted(format!("{reference} has {count} images or documents"), hint));
    }
    write_file(reference, media, 1)
}

fn write_file(reference: &str, media: &[Media], number: usize) -> Result<()> {
    let Some(file) = media.get(number - 1) else {
        bail!("{reference} has no image {number}; it has {}", media.len());
    };
    let name = format!("image {number} of {reference} ({}, {} bytes)", file.media_type, file.bytes);
    let Some(data) = &file.data else {
        bail!("{name} was not archived: it was too large to be sent with its compaction");
    };
    let mut stdout = io::stdout().lock();
    if stdout.is_terminal() {
        let hint = format!("`fjcd recall {reference} --image {number} > FILE` saves it");
        return Err(output::hinted(format!("{name} cannot be shown on a terminal"), hint));
    }
    let bytes = BASE64_STANDARD.decode(data).with_context(|| format!("{name} is not base64"))?;
    stdout.write_all(&bytes)?;
    Ok(stdout.flush()?)
}
