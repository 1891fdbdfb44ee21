//! Any bytes are refused as a file of pins, or used without a panic.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| fjcd_daemon::fuzzing::pins(bytes));
