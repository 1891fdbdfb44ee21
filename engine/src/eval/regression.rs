//! Logistic regression by Newton's method. The first feature is the bias.

const MOST_STEPS: usize = 30;
/// Weights are rounded to this many parts of one, which is finer than any data supports.
const PRECISION: f64 = 100.0;

#[derive(Default)]
pub(super) struct Samples {
    /// One sample after the other.
    features: Vec<f32>,
    /// Each sample's outcome from 0 to 1, and how many samples it stands for.
    outcomes: Vec<(f32, f32)>,
}

impl Samples {
    pub fn add(&mut self, features: impl Iterator<Item = f32>, outcome: f32, count: f32) {
        self.features.extend(features);
        self.outcomes.push((outcome, count));
    }
}

/// The weights that best fit all the samples; with no samples, `start`. `ridge` pulls each but the bias towards zero.
///
/// There is one best fit, so `start` only decides how soon it is found.
pub(super) fn regress<'s>(
    parts: impl Iterator<Item = &'s Samples>,
    start: impl Iterator<Item = f32>,
    ridge: f64,
) -> Vec<f32> {
    let parts: Vec<&Samples> = parts.filter(|part| !part.outcomes.is_empty()).collect();
    let mut weights: Vec<f64> = start.map(f64::from).collect();
    for _ in 0..if parts.is_empty() { 0 } else { MOST_STEPS } {
        let step = newton_step(&parts, &weights, ridge);
        let longest = step.iter().fold(0.0_f64, |longest, change| longest.max(change.abs()));
        // Far from the best fit, a whole step overshoots.
        for (weight, change) in weights.iter_mut().zip(step) {
            *weight += change / longest.max(1.0);
        }
        // Each step squares the error, so the next would be lost in the rounding.
        if longest < 1.0 / PRECISION {
            break;
        }
    }
    weights.iter().map(|weight| ((weight * PRECISION).round() / PRECISION) as f32).collect()
}

fn newton_step(parts: &[&Samples], weights: &[f64], ridge: f64) -> Vec<f64> {
    let width = weights.len();
    // Each row is that of the Hessian, followed by the gradient.
    let mut system = vec![vec![0.0; width + 1]; width];
    for (features, (outcome, count)) in parts.iter().flat_map(|part| part.features.chunks(width).zip(&part.outcomes)) {
        let log_odds: f64 = features.iter().zip(weights).map(|(value, weight)| f64::from(*value) * weight).sum();
        let chance = 1.0 / (1.0 + (-log_odds).exp());
        let error = f64::from(*count) * (f64::from(*outcome) - chance);
        let curvature = f64::from(*count) * chance * (1.0 - chance);
        for (row, value) in system.iter_mut().zip(features).filter(|(_, value)| **value != 0.0) {
            let scale = curvature * f64::from(*value);
            for (cell, other) in row.iter_mut().zip(features) {
                *cell += scale * f64::from(*other);
            }
            row[width] += error * f64::from(*value);
        }
    }
    for (at, row) in system.iter_mut().enumerate() {
        let pull = if at == 0 { 1e-3 } else { ridge };
        row[at] += pull;
        row[width] -= pull * weights[at];
    }
    solve(system)
}

/// Gauss-Jordan elimination. The matrix is positive definite, so it needs no pivoting.
fn solve(mut system: Vec<Vec<f64>>) -> Vec<f64> {
    for at in 0..system.len() {
        let pivot = system[at].clone();
        for (_, row) in system.iter_mut().enumerate().filter(|(other, _)| *other != at) {
            let factor = row[at] / pivot[at];
            for (cell, above) in row.iter_mut().zip(&pivot) {
                *cell -= factor * above;
            }
        }
    }
    system.iter().enumerate().map(|(at, row)| row[system.len()] / row[at]).collect()
}
