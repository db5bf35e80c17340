//! The layers import one another only as docs/architecture.md says.

use std::fs;
use std::path::Path;

/// The product's code under a path, without its comments and tests.
fn code_under(path: &Path) -> Vec<String> {
    if let Ok(entries) = fs::read_dir(path) {
        let paths = entries.map(|entry| entry.unwrap().path());
        let is_test = |path: &Path| path.file_stem().unwrap().to_str().unwrap().ends_with("tests");
        return paths.filter(|path| !is_test(path)).flat_map(|path| code_under(&path)).collect();
    }
    let text = fs::read_to_string(path).unwrap();
    let lines = text.split("mod tests {").next().unwrap().lines();
    vec![lines.filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n")]
}

/// The words of a path or a `use` tree at the start of `text`.
fn words_of_path(text: &str) -> impl Iterator<Item = &str> {
    let is_in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let end = if text.starts_with('{') {
        text.find(';')
    } else {
        text.find(|letter| !is_in_word(letter))
    };
    text[..end.unwrap_or(text.len())].split(move |letter| !is_in_word(letter))
}

#[test]
fn each_layer_imports_only_from_those_above_it() {
    let page = fs::read_to_string("docs/architecture.md").unwrap();
    let rows = page.lines().skip_while(|line| !line.starts_with("|---")).skip(1);
    let cells = rows.map_while(|row| row.split('|').nth(1));
    let layers = cells.flat_map(|cell| cell.split('`').skip(1).step_by(2));
    let layers: Vec<_> = layers.map(|layer| layer.trim_end_matches('/')).collect();
    assert_eq!(layers.len() + 1, fs::read_dir("src").unwrap().count(), "{layers:?} and lib.rs");

    // `crate::Pacer` comes from the layer whose `pub use` in lib.rs names it.
    let root = fs::read_to_string("src/lib.rs").unwrap();
    let layer_of = |word: &str| {
        let exports = root.split("\npub use ").skip(1).map(|rest| rest.split(';').next().unwrap());
        let mut exports = exports.filter(|export| {
            export
                .split(|letter: char| !letter.is_alphanumeric() && letter != '_')
                .any(|name| name == word)
        });
        let layer = exports.next().and_then(|export| export.split("::").next()).unwrap_or(word);
        layers.iter().position(|&other| other == layer)
    };
    let mut imports = 0;
    for (depth, layer) in layers.iter().enumerate() {
        let folder = Path::new("src").join(layer);
        let path = if folder.is_dir() { folder } else { folder.with_extension("rs") };
        for code in code_under(&path) {
            for word in code
                .split("crate::")
                .skip(1)
                .flat_map(words_of_path)
                .filter(|word| !word.is_empty())
            {
                assert!(layer_of(word).is_none_or(|other| other <= depth), "{layer} uses {word}");
                imports += 1;
            }
        }
    }
    assert!(imports > 100);
}
