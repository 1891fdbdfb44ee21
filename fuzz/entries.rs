//! Any entries of a pack, images and undo records among them, read the same after they moved to the pack that keeps them.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| fjcd_daemon::fuzzing::entries(text));
