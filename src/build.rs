//! The binary embeds these folders, and cargo would not otherwise see that they have changed.

fn main() {
    println!("cargo::rerun-if-changed=scripts\ncargo::rerun-if-changed=assets");
}
