//! The manual cannot drift from the code: its examples are excerpts of files that are built and run,
//! and the tests that it cites exist.

use std::fs;
use std::path::Path;

fn texts_under(path: impl AsRef<Path>) -> Vec<String> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| texts_under(entry.unwrap().path())).collect(),
        Err(_) => fs::read_to_string(path).into_iter().collect(),
    }
}

fn unindented(text: &str) -> String {
    text.lines().map(str::trim).collect::<Vec<_>>().join("\n")
}

#[test]
fn every_example_in_the_manual_is_compiled() {
    let sources = ["examples", "c_tests/consumers"].into_iter().flat_map(texts_under);
    let sources: Vec<_> = sources.map(|source| unindented(&source)).collect();
    let mut checked = 0;
    for page in ["README.md", "docs"].into_iter().flat_map(texts_under) {
        for (language, code) in
            page.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'))
        {
            for paragraph in code.split("\n\n").filter(|_| !["sh", "text"].contains(&language)) {
                assert!(
                    sources.iter().any(|source| source.contains(&unindented(paragraph))),
                    "{paragraph}"
                );
                checked += 1;
            }
        }
    }
    assert!(checked > 10);
}

#[test]
fn every_test_that_backs_a_guarantee_exists() {
    let folders = ["src", "tests", "c_tests", "cli/tests", "helics", "bindings/python/tests"];
    let code = folders.into_iter().flat_map(texts_under).collect::<String>();
    let page = fs::read_to_string("docs/guarantees.md").unwrap();
    let last_cells = page.lines().filter_map(|row| row.rsplit('|').nth(1));
    let names = last_cells.flat_map(|cell| cell.split('`').skip(1).step_by(2));
    let names: Vec<_> = names.filter(|name| !name.contains(['/', '.', ' '])).collect();
    assert!(names.len() > 20);
    for name in names {
        assert!(code.contains(&format!(" {name}(")), "{name}");
    }
}
