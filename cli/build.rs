//! Has cargo notice a new file in the plugin or in pi's extension, which `fjcd` embeds.

fn main() {
    println!("cargo::rerun-if-changed=plugin/hooks");
    println!("cargo::rerun-if-changed=pi");
}
