//! Has cargo notice a new file in the plugin, which `fjcd` embeds.

fn main() {
    println!("cargo::rerun-if-changed=plugin/hooks");
}
