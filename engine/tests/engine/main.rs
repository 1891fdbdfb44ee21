//! The engine through its public interface.

mod eval;
mod formats;
mod guard;
mod interview;
mod large_shapes;
mod masking;
mod message_arrays;
mod message_properties;
mod misleading;
mod never_cut;
mod outcomes;
mod pi_sessions;
mod picks;
mod properties;
mod provider_rules;
mod repeats;
mod rescue;
mod running;
mod support;
mod true_history;
mod undo;
mod vocabularies;
