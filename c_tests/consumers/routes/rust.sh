# A Rust program that depends on the crate, and the command from `cargo install`.

cargo package --locked --manifest-path "$source/Cargo.toml"
cargo new --vcs none user && cd user
cargo add simtick --git "$url"
cp "$examples/loop.rs" src/main.rs
prints "tick at 0.05 s" cargo run

cargo install --locked --debug --git "$url" simtick-cli --root installed
installed/bin/simtick list --json
