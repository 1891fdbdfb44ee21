//! Reads Jev's answer. One that is missing, refused or out of range is an error, never a zero.

use serde_json::Value;

use super::plan::Request;
use crate::judgement::{Score, Scores};

/// What Jev said to one request.
#[derive(Debug)]
pub struct Answer {
    pub scores: Scores,
    /// What the service says that it billed.
    pub input_tokens: Option<u64>,
}

/// An answer that cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("Jev's answer is malformed: {0}")]
pub struct Malformed(String);

impl Request {
    /// Reads the body of a successful response to this request.
    pub fn read_answer(&self, body: &[u8]) -> Result<Answer, Malformed> {
        let body: Value = serde_json::from_slice(body).map_err(|_| Malformed("it is not JSON".into()))?;
        let probability = |key: String| {
            let answer = &body["answers"][&key];
            match answer["noul"].as_f64() {
                Some(probability @ 0.0..=1.0) => Ok(probability),
                Some(other) => Err(Malformed(format!("{key} is {other}, outside 0 to 1"))),
                None if answer["type"] == "refusal" => Err(Malformed(format!("{key} was refused"))),
                None => Err(Malformed(format!("{key} is missing"))),
            }
        };
        let score = |(name, id): &(String, String)| {
            let keep_call = probability(format!("call_{name}"))?;
            Ok((id.clone(), Score { keep_call, keep_result: probability(format!("result_{name}"))? }))
        };
        let scores = self.calls.iter().map(score).collect::<Result<Scores, Malformed>>()?;
        Ok(Answer { scores, input_tokens: body["usage"]["input_tokens"].as_u64() })
    }
}
