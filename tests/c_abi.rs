//! The header and the built library, as a C compiler sees them.
#![cfg(target_os = "linux")]

use std::fmt::Write as _;
use std::fs;
use std::mem::offset_of;
use std::path::{Path, PathBuf};
use std::process::Command;

use simtick::ffi::*;

/// The generated header if there is one, since a bless may be rewriting the committed copy.
const INCLUDE: &str = if cfg!(feature = "header") { env!("OUT_DIR") } else { "include" };

fn header() -> String {
    fs::read_to_string(Path::new(INCLUDE).join("simtick.h")).unwrap()
}

/// With SIMTICK_BLESS set, it first makes the committed file match.
fn assert_committed(path: &str, built: &str) {
    if std::env::var_os("SIMTICK_BLESS").is_some() {
        fs::write(path, built).unwrap();
    }
    let committed = fs::read_to_string(path).unwrap();
    assert!(
        committed == built,
        "{path} is stale: run `SIMTICK_BLESS=1 cargo test --features header` and review the change"
    );
}

/// Where cargo has put the shared library, built with overflow checks.
fn library_folder() -> PathBuf {
    std::env::current_exe().unwrap().parent().unwrap().to_owned()
}

fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn compile_and_run(source: &Path) -> String {
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join(source.file_stem().unwrap());
    let target = env!("SIMTICK_TARGET");
    let mut build = cc::Build::new();
    build.target(target).host(target).opt_level(0).cargo_metadata(false);
    build.include(INCLUDE).std("gnu11").warnings_into_errors(true);
    let mut compiler = build.get_compiler().to_command();
    compiler.arg(source).arg("-o").arg(&program).arg("-L").arg(library_folder());
    output_of(compiler.args(["-lsimtick", "-lm", "-pthread"]));
    output_of(Command::new(program).env("LD_LIBRARY_PATH", library_folder()))
}

fn run_source(name: &str, text: &str) -> String {
    let source = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    fs::write(&source, text).unwrap();
    compile_and_run(&source)
}

#[test]
#[cfg_attr(not(feature = "header"), ignore = "needs --features header")]
fn the_committed_header_is_the_generated_one() {
    assert_committed("include/simtick.h", &header());
}

/// Pairs each C expression with the value that Rust gives it.
macro_rules! layouts {
    ($($name:ident { $($field:ident)* })*) => {
        vec![$(
            (format!("sizeof({})", stringify!($name)), size_of::<$name>()),
            (format!("_Alignof({})", stringify!($name)), align_of::<$name>()),
            $((format!("offsetof({}, {})", stringify!($name), stringify!($field)), offset_of!($name, $field)),)*
        )*]
    };
}

#[test]
fn layouts_constants_and_symbols_are_those_of_the_committed_abi() {
    let layouts = layouts! {
        simtick_time { secs nanos }
        simtick_duration { secs nanos }
        simtick_step { time lag due skipped token cause overrun reserved work }
        simtick_snapshot {
            time requested_speed achieved_speed ticks events overruns skipped forgiven
            lateness_p50 lateness_p99 lateness_max load state started recent_speed
            lateness_max_time reserved
        }
        simtick_role { name lookahead rank observer inbox reserved }
        simtick_pacer_info {
            name id held_by lookahead snapshot rank observer process activity reserved
        }
        simtick_trace_record { time deadline release end held_by speed cause overrun reserved }
    };
    let header = header();
    let structs = header.split("\ntypedef struct ").filter_map(|rest| rest.lines().next());
    for name in structs.filter_map(|opening| opening.strip_suffix(" {")) {
        let size = format!("sizeof({name})");
        assert!(layouts.iter().any(|(listed, _)| *listed == size), "{name} is not listed here");
    }
    let macros =
        header.lines().filter_map(|line| Some(line.strip_prefix("#define ")?.split_once(' ')?.0));
    let constants = macros
        .filter(|name| name.starts_with("SIMTICK_"))
        .filter(|name| !name.starts_with("SIMTICK_VERSION") || name.ends_with("MAJOR"));

    let mut program = String::from("#include <simtick.h>\n#include <stdio.h>\nint main(void) {\n");
    for (expression, in_rust) in &layouts {
        writeln!(program, "_Static_assert({expression} == {in_rust}, \"Rust disagrees\");")
            .unwrap();
    }
    for expression in layouts.iter().map(|(expression, _)| expression.as_str()).chain(constants) {
        writeln!(program, "printf(\"{expression} = %ld\\n\", (long){expression});").unwrap();
    }
    let values = run_source("abi.c", &(program + "}\n"));

    let library = library_folder().join("libsimtick.so");
    let symbols = output_of(
        Command::new("nm").args(["-D", "--defined-only", "-j"]).arg(library).env("LC_ALL", "C"),
    );
    assert_committed("tests/abi.txt", &(values + &symbols));
}

/// New fields are taken from the reserved space, so that alone may move.
#[test]
fn the_abi_keeps_all_of_the_first_release() {
    let today = fs::read_to_string("tests/abi.txt").unwrap();
    for line in include_str!("abi-1.0/abi.txt").lines().filter(|line| !line.contains("reserved")) {
        assert!(today.lines().any(|kept| kept == line), "1.0.0 has {line}");
    }

    // C allows a function to be declared again only with the same type.
    let declarations = include_str!("abi-1.0/simtick.h").split("// __cplusplus").nth(1).unwrap();
    let (declarations, _) = declarations.split_once("#ifdef").unwrap();
    run_source(
        "declarations.c",
        &format!("#include <simtick.h>\n{declarations}int main(void) {{}}"),
    );
}

#[test]
fn a_program_compiled_against_the_first_release_runs() {
    compile_and_run(Path::new("tests/abi-1.0/program.c"));
}

/// CMake runs the same list against the optimised library, which has no overflow checks.
#[test]
fn the_c_tests_pass_with_overflow_checks() {
    let cmake = fs::read_to_string("c_tests/CMakeLists.txt").unwrap();
    let lists = ["set(tests", "list(APPEND tests"].map(|opening| cmake.split(opening).skip(1));
    let lists = lists.into_iter().flatten().map(|rest| rest.split_once(')').unwrap().0);
    let names: Vec<_> =
        lists.flat_map(str::split_whitespace).filter(|name| name.ends_with(".c")).collect();
    assert!(names.len() >= 9, "found only {names:?}");
    for name in names {
        compile_and_run(&Path::new("c_tests").join(name));
    }
}
