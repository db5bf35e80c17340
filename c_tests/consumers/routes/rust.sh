# A Rust program that depends on the crate.

cargo package --locked --manifest-path "$source/Cargo.toml"
cargo new --vcs none user && cd user
cargo add simtick --git "$url"
cp "$examples/loop.rs" src/main.rs
prints "tick at 0.05 s" cargo run
