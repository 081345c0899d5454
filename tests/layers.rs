//! Holds `src/` to the table of layers in `docs/architecture.md`.

use std::fs;
use std::path::{Path, PathBuf};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// The top-level modules, lowest first.
fn layers() -> Vec<String> {
    let page = fs::read_to_string(format!("{ROOT}/docs/architecture.md")).unwrap();
    let table = page.lines().skip_while(|line| !line.starts_with("| `src/`")).skip(2);
    let names = table.map_while(|row| row.strip_prefix("| `")?.split(['/', '.']).next());
    names.map(String::from).collect()
}

/// A source file, without its tests.
struct Module {
    /// From the crate's root, as in `["search", "aims", "gap"]`.
    path: Vec<String>,
    code: String,
    /// With its tests.
    lines: usize,
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

fn modules() -> Vec<Module> {
    let source = Path::new(ROOT).join("src");
    let read = |file: PathBuf| {
        let (text, inner) =
            (fs::read_to_string(&file).unwrap(), file.strip_prefix(&source).unwrap());
        let names = inner.iter().map(|name| name.to_string_lossy().replace(".rs", ""));
        let path = Vec::from_iter(names.filter(|name| name != "mod"));
        let is_test = path.iter().any(|name| name == "tests");
        let code = text.lines().take_while(|&line| !is_test && line != "mod tests {");
        let code = code.filter(|line| !line.trim_start().starts_with("//"));
        Module { path, code: Vec::from_iter(code).join("\n"), lines: text.lines().count() }
    };
    let rust = files(&source).into_iter().filter(|it| it.extension().is_some_and(|it| it == "rs"));
    rust.map(read).filter(|it| !["lib", "main", "testing"].contains(&&*it.path[0])).collect()
}

impl Module {
    /// Each path that starts with `crate` or `super`, from the crate's root and up to any `{`.
    fn imports(&self) -> Vec<Vec<&str>> {
        let words = self.code.split(|it: char| !it.is_alphanumeric() && !"_:".contains(it));
        let paths = words.filter(|it| it.starts_with("crate::") || it.starts_with("super::"));
        let resolve = |path| {
            let mut resolved = Vec::from_iter(self.path.iter().map(String::as_str));
            for name in str::split(path, "::") {
                match name {
                    "crate" => resolved.clear(),
                    "super" => _ = resolved.pop(),
                    name => resolved.push(name),
                }
            }
            resolved
        };
        paths.map(resolve).collect()
    }
}

#[test]
fn a_layer_imports_only_from_those_before_it() {
    let layers = layers();
    let rank = |name: &str| {
        let rank = layers.iter().position(|it| it == name);
        rank.unwrap_or_else(|| panic!("{name:?} is not in the table of layers"))
    };
    for module in modules() {
        let own = rank(&module.path[0]);
        for import in module.imports() {
            assert!(rank(import[0]) <= own, "{:?} imports {import:?}", module.path);
        }
    }
}

#[test]
fn no_command_imports_another() {
    for module in modules().iter().filter(|it| it.path[0] == "commands") {
        for import in module.imports().iter().filter(|it| it[0] == "commands") {
            assert_eq!(import[1], module.path[1], "{:?} imports {import:?}", module.path);
        }
    }
}

#[test]
fn the_grammar_names_no_game() {
    for module in modules().iter().filter(|it| ["description", "grammar"].contains(&&*it.path[0])) {
        let code = module.code.to_lowercase().replace('_', "");
        for game in ["takeaway", "fibonaccinim", "stonegame", "crate::games"] {
            assert!(!code.contains(game), "{:?} names {game}", module.path);
        }
    }
}

#[test]
fn no_layer_holds_over_a_quarter_of_the_source() {
    let modules = modules();
    let all: usize = modules.iter().map(|it| it.lines).sum();
    for layer in layers() {
        let own: usize = modules.iter().filter(|it| it.path[0] == layer).map(|it| it.lines).sum();
        assert!(own > 0 && 4 * own <= all, "{layer} has {own} of {all} lines");
    }
}
