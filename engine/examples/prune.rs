//! Prunes a conversation with the local judge and prints the rows that are left.
//!
//! ```sh
//! cargo run -p fjcd-engine --example prune < examples/session.jsonl
//! ```

use std::error::Error;
use std::io;

use fjcd_engine::{Compaction, Options, Scores, Setting, formats};

fn main() -> Result<(), Box<dyn Error>> {
    let input = formats::read(&io::read_to_string(io::stdin())?)?;
    // Nothing here stores what is cut, so the notes should not offer it back.
    let options = Options { archive: false, ..Options::default() };
    let pruned = Compaction::new(&input.rows, &options, Setting::default())?.prune(&Scores::new());
    if let Some(shortfall) = pruned.shortfall {
        return Err(format!("summarise instead: {shortfall}").into());
    }
    eprintln!("{} characters became {}", pruned.chars_before, pruned.chars_after);
    println!("{}", serde_json::json!({"messages": pruned.rows(&input.rows)}));
    Ok(())
}
