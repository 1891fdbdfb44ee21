//! A recorded session, with what its usage figures say about its tokens and its cache.

use fjcd_engine::formats::requests::Request;
use fjcd_engine::{CacheLifetime, Row};
use jiff::Timestamp;

/// With fewer requests that grew the context, the characters of a token are a guess.
pub const LEAST_STEPS: usize = 20;
/// The first request of a resumed session holds more than the overhead, so the estimate is bounded.
const OVERHEAD: (f64, f64) = (15_000.0, 45_000.0);

pub struct Session {
    pub steps: Vec<Step>,
    pub chars_per_token: f64,
    /// The tokens that no compaction removes.
    pub overhead: f64,
    pub cache_lifetime: CacheLifetime,
    /// The model whose prices apply.
    pub model: String,
}

pub struct Step {
    pub request: Request,
    /// Seconds since the request before.
    pub pause: f64,
}

/// Why a transcript cannot be replayed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unfit {
    NoUsage,
    TooShort,
}

pub fn chars(rows: &[Row]) -> f64 {
    rows.iter().map(Row::chars).sum::<usize>() as f64
}

impl Session {
    pub fn new(requests: Vec<Request>, priced_as: Option<&str>) -> Result<Self, Unfit> {
        let first = requests.first().ok_or(Unfit::NoUsage)?;
        let mut growing_steps = 0;
        let mut chars_grown = 0.0;
        let mut tokens_grown = 0;
        for (before, request) in requests.iter().zip(&requests[1..]) {
            if !request.follows_compaction && request.usage.context > before.usage.context {
                growing_steps += 1;
                chars_grown += chars(&request.new_rows);
                tokens_grown += request.usage.context - before.usage.context;
            }
        }
        if growing_steps < LEAST_STEPS || chars_grown == 0.0 {
            return Err(Unfit::TooShort);
        }
        let chars_per_token = chars_grown / tokens_grown as f64;
        let overhead = first.usage.context as f64 - chars(&first.new_rows) / chars_per_token;
        let written: u64 = requests.iter().map(|request| request.usage.cache_written).sum();
        let for_an_hour: u64 = requests.iter().map(|request| request.usage.cache_written_for_an_hour).sum();

        let cache_lifetime =
            if 2 * for_an_hour > written { CacheLifetime::OneHour } else { CacheLifetime::FiveMinutes };
        let model = priced_as.or(requests[requests.len() / 2].model.as_deref()).unwrap_or_default().to_owned();

        let mut steps = Vec::new();
        let mut last_time = None;
        for request in requests {
            let time: Timestamp = request.timestamp.parse().map_err(|_| Unfit::NoUsage)?;
            steps.push(Step { request, pause: time.duration_since(last_time.unwrap_or(time)).as_secs_f64() });
            last_time = Some(time);
        }
        let overhead = overhead.clamp(OVERHEAD.0, OVERHEAD.1);
        Ok(Self { steps, chars_per_token, overhead, cache_lifetime, model })
    }

    /// Whether the prompt cache had expired by this step.
    pub fn is_cold(&self, step: &Step) -> bool {
        let Request { is_from_pi, usage, .. } = step.request;
        // pi keeps its cache warm while it is open, so only the record tells.
        let stayed_warm = is_from_pi && 2 * usage.cache_written < usage.context;
        !stayed_warm && step.pause > if self.cache_lifetime == CacheLifetime::OneHour { 3600.0 } else { 300.0 }
    }

    pub fn is_from_pi(&self) -> bool {
        self.steps[0].request.is_from_pi
    }
}
