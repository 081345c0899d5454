//! A package's validators, and the files that it adds to every submission.

use std::path::{Path, PathBuf};

use super::problem::{Problem, SETTINGS, Version};
use crate::package::programs::{entries, programs_in};
use crate::package::{Included, PackageHelper, PackageRules};
use crate::program::Protocol;

pub fn read(rules: &mut PackageRules, problem: &Problem) {
    let judge = output_validator(rules, problem).map(|it| helper(rules, problem, it));
    *(if problem.is_interactive { &mut rules.interactor } else { &mut rules.checker }) = judge;
    let folders = ["input_validators", "input_format_validators"].map(|it| rules.root.join(it));
    let validators = folders.iter().flat_map(|it| programs_in(it));
    rules.validators = validators.map(|it| helper(rules, problem, it)).collect();
    if rules.root.join("static_validator").exists() {
        rules.add_unknown("static_validator", "static validators are not supported");
    }
    read_included(rules, problem);
}

fn helper(rules: &mut PackageRules, problem: &Problem, path: PathBuf) -> PackageHelper {
    refuse_constants(rules, problem, &path);
    let mut helper = PackageHelper::new(path, Protocol::Kattis);
    helper.sources.prefers_pypy = true;
    helper
}

fn refuse_constants(rules: &mut PackageRules, problem: &Problem, path: &Path) {
    if let Some(what) = problem.constant_in(path) {
        rules.add_unknown(path.strip_prefix(&rules.root).unwrap_or(path), what);
    }
}

fn output_validator(rules: &mut PackageRules, problem: &Problem) -> Option<PathBuf> {
    let (old, new) = ("output_validators", "output_validator");
    let [in_old, in_new] = [old, new].map(|it| programs_in(&rules.root.join(it)));
    let (folder, mut found) = match (problem.version, &in_new[..]) {
        (Version::Legacy, [_, ..]) | (Version::Current, [])
            if !in_old.is_empty() || !in_new.is_empty() =>
        {
            let folder = if in_new.is_empty() { old } else { new };
            rules.add_unknown(folder, "it belongs to another version of the format");
            return None;
        }
        (_, []) => (old, in_old),
        // Drafts had the program in a folder within this one.
        (_, [only]) if only.is_dir() => (new, in_new),
        _ => (new, vec![rules.root.join(new)]),
    };
    let is_declared = problem.is_custom || problem.is_interactive;
    match found.len() {
        0 if is_declared => rules.add_unknown(SETTINGS, "the output validator is missing"),
        1 if !is_declared && problem.version == Version::Legacy => {
            rules.add_unknown(folder, "it holds a program, but validation is not custom")
        }
        0 | 1 => return found.pop(),
        _ => rules.add_unknown(folder, "several output validators are not supported"),
    }
    None
}

fn read_included(rules: &mut PackageRules, problem: &Problem) {
    let home = rules.root.join("include");
    refuse_constants(rules, problem, &home);
    for folder in entries(&home) {
        let code = folder.file_name().unwrap_or_default().to_string_lossy();
        for path in entries(&folder) {
            if path.is_dir() {
                rules.add_unknown(
                    Path::new("include").join(&*code),
                    "included folders are not supported",
                );
                continue;
            }
            let language = (code != "default").then(|| code.to_string());
            let is_called_main =
                |name: &str| path.file_stem().is_some_and(|it| it.eq_ignore_ascii_case(name));
            let is_main =
                language.is_some() && (is_called_main("main") || is_called_main("__main__"));
            rules.included.push(Included { path, language, is_main });
        }
    }
}
