//! New test data for Hydro, which takes one flat folder.

use std::fmt::Write;

use super::NewPackage;
use crate::os::NewFile;
use crate::program::Protocol;

pub fn files(package: &NewPackage) -> Vec<NewFile<'_>> {
    let (milliseconds, mebibytes) = (package.time_limit.as_millis().max(1), package.mebibytes());
    let mut config = format!(
        "type: default\ntime: {milliseconds}ms\nmemory: {mebibytes}m\nvalidator: validator.cc\n"
    );
    let mut files = vec![NewFile::new("validator.cc", package.validator.as_bytes())];
    let own = package.checker.as_ref().map(|(program, protocol)| {
        // Hydro takes an extension for the name of a language.
        (NewFile::new(program.name.replace(".cpp", ".cc"), &program.text[..]), *protocol)
    });
    let usual = || {
        Some((NewFile::new("checker.cc", package.token_checker()?.into_bytes()), Protocol::Testlib))
    };
    if let Some((checker, protocol)) = own.or_else(usual) {
        let kind = match protocol {
            Protocol::Kattis => "kattis",
            Protocol::Hustoj => "hustoj",
            _ => "testlib",
        };
        let _ = writeln!(config, "checker_type: {kind}\nchecker: {}", checker.name);
        files.push(checker);
    }
    config += "subtasks:\n";
    let last = package.subtasks.len() - 1;
    for index in 0..=last {
        let _ = writeln!(
            config,
            "  - id: {}\n    score: {}\n    type: min\n    cases:",
            index + 1,
            package.score(index)
        );
        // Hydro has no samples, and these keep only the widest limits.
        for test in package.tests.iter().filter(|it| it.subtask.unwrap_or(last) == index) {
            let _ = writeln!(config, "      - input: {0}.in\n        output: {0}.out", test.name);
        }
    }
    files.push(NewFile::new("config.yaml", config.into_bytes()));
    files.extend(package.programs_beside_tests("std"));
    files
}
