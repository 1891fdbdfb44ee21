//! Any bytes are refused as a pack, or read without a panic.

#![no_main]

use fjcd_daemon::fuzzing;

/// A pack of these parts, divided by zero bytes. Changed bytes alone would hardly ever pass zstd's checksum.
fn framed(parts: &[u8]) -> Vec<u8> {
    let frames: Vec<Vec<u8>> =
        parts.splitn(3, |byte| *byte == 0).map(|part| zstd::bulk::compress(part, 1).unwrap()).collect();
    let size = |part: usize| frames.get(part).map_or(0, Vec::len) as u32;
    [b"fjcdpack".to_vec(), [1, size(0), size(1)].map(u32::to_le_bytes).concat(), frames.concat()].concat()
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    fuzzing::pack(bytes);
    fuzzing::pack(&framed(bytes));
});
