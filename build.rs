//! With the `header` feature, generates the C header. A test compares it with the committed copy.

use std::env::var;
use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    // The tests that compile C need it, and cargo tells only build scripts.
    println!("cargo::rustc-env=SIMTICK_TARGET={}", var("TARGET")?);
    #[cfg(feature = "header")]
    generate_header()?;
    Ok(())
}

#[cfg(feature = "header")]
fn generate_header() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=src/ffi");
    let mut preamble = String::from("\n");
    for part in ["MAJOR", "MINOR", "PATCH"] {
        let number = var(format!("CARGO_PKG_VERSION_{part}"))?;
        preamble += &format!("#define SIMTICK_VERSION_{part} {number}\n");
    }
    preamble += "#define SIMTICK_VERSION \\\n    \
        (SIMTICK_VERSION_MAJOR * 1000000 + SIMTICK_VERSION_MINOR * 1000 + SIMTICK_VERSION_PATCH)\n\n\
        struct timespec;\n\n\
        // On 32-bit Linux, each program chooses the size of time_t.\n\
        #if UINTPTR_MAX == UINT32_MAX && (defined(__USE_TIME_BITS64) || defined(_REDIR_TIME64))\n\
        #define simtick_time_from_timespec simtick_time_from_timespec64\n\
        #define simtick_time_to_timespec simtick_time_to_timespec64\n\
        #endif";

    // cbindgen cannot see constants that a macro makes.
    macro_rules! statuses {
        ($($name:ident = $code:literal $(=> $error:ident)?, $message:literal;)*) => {
            [$((stringify!($name), $code, $message)),*]
        };
    }
    preamble += "\n";
    for (name, code, message) in include!("src/error/table.rs") {
        preamble += &format!("\n{:<36}// {message}", format!("#define {name} {code}"));
    }

    let mut config = cbindgen::Config::from_file("src/ffi/cbindgen.toml")?;
    config.after_includes = Some(preamble);
    let header =
        cbindgen::Builder::new().with_config(config).with_src("src/ffi/mod.rs").generate()?;
    header.write_to_file(var("OUT_DIR")? + "/simtick.h");
    Ok(())
}
