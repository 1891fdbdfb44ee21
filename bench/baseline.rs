//! The benchmark's two helpers. `baseline rows` turns a transcript into rows, and `baseline serde` prints the median
//! milliseconds that serde_json takes to parse and re-serialise a request. Both read standard input.

use std::time::Instant;
use std::{env, hint, io};

use anyhow::{Result, bail};

const RUNS: usize = 41;

fn main() -> Result<()> {
    let input = io::read_to_string(io::stdin())?;
    match env::args().nth(1).as_deref() {
        Some("rows") => println!("{}", serde_json::to_string(&fjcd_engine::formats::read(&input)?.rows)?),
        Some("serde") => {
            let mut times = Vec::new();
            for _ in 0..RUNS {
                let started = Instant::now();
                hint::black_box(serde_json::to_vec(&serde_json::from_str::<serde_json::Value>(&input)?)?);
                times.push(started.elapsed());
            }
            times.sort();
            println!("{}", times[RUNS / 2].as_secs_f64() * 1e3);
        }
        _ => bail!("give `rows` or `serde`"),
    }
    Ok(())
}
