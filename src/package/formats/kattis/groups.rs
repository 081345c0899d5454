//! What the folders under `data` say of their tests. Each inherits from the one around it.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::problem::{Problem, SETTINGS, Version};
use crate::os::without_compression_extension;
use crate::package::formats::Member;
use crate::package::grading::{Choice, Grading, Policy};
use crate::package::settings::Settings;
use crate::package::yaml::YamlNode;
use crate::package::{PackageRules, TestRules};
use crate::task::Matching;

/// What each is called in the legacy format, and in the current one.
const FILES: [&str; 2] = ["testdata.yaml", "test_group.yaml"];
const OUTPUT_KEYS: [&str; 2] = ["output_validator_flags", "output_validator_args"];
const INPUT_KEYS: [&str; 2] = ["input_validator_flags", "input_validator_args"];

/// These change only scores, or what is shown.
const IDLE_KEYS: [&str; 16] = [
    "accept_score",
    "reject_score",
    "range",
    "scoring",
    "max_score",
    "score_aggregation",
    "require_pass",
    "static_validation_score",
    "static_validator_args",
    "answer_validator_args",
    "answer_validator_flags",
    "input_visualizer_args",
    "output_visualizer_args",
    "full_feedback",
    "hint",
    "description",
];

#[derive(Clone, Default)]
struct Group {
    output_arguments: Vec<String>,
    /// The file that gives them.
    output_source: Option<PathBuf>,
    /// For each validator.
    input_arguments: Vec<Vec<String>>,
    policy: Policy,
}

/// Gives each test its rules, and returns how their verdicts add up.
pub fn read(rules: &mut PackageRules, problem: &Problem, tests: &mut [Member<'_>]) -> Grading {
    let outermost =
        Group { input_arguments: vec![Vec::new(); rules.validators.len()], ..Group::default() };
    let (mut known, mut grading) = (HashMap::<PathBuf, Group>::new(), Grading::default());
    // The problem's own flags are checked even if there is no test.
    outermost.matching(rules, problem);
    for Member { within, test } in tests {
        let (mut group, mut folder) = (outermost.clone(), PathBuf::new());
        let (mut policies, mut groups) = (Vec::<(OsString, Policy)>::new(), Vec::new());
        for name in within.parent().unwrap_or(within) {
            folder.push(name);
            group = (known.entry(folder.clone()))
                .or_insert_with(|| {
                    FILES
                        .iter()
                        .fold(group, |group, it| group.with_file(rules, problem, &folder.join(it)))
                })
                .clone();
            let goes_on_after_failure =
                problem.goes_on_after_failure.unwrap_or(group.policy.goes_on_after_failure);
            policies.push((name.to_owned(), Policy { goes_on_after_failure, ..group.policy }));
            groups.extend(Some(name_in_data(&folder)).filter(|it| !it.is_empty()));
        }
        let input = without_compression_extension(within);
        if problem.version != Version::Legacy {
            group = group.with_file(rules, problem, &input.with_extension("yaml"));
            if rules.root.join(input.with_extension("files")).exists() {
                rules.add_unknown(
                    input.with_extension("files"),
                    "files for a test are not supported",
                );
            }
        }
        // problemtools orders tests by the names of their answers.
        let answer = input.with_extension("ans");
        grading.add(&policies, answer.file_name().unwrap_or_default().to_owned(), &test.input);
        test.rules = TestRules {
            groups,
            time_limit: problem.time_limit,
            memory_limit: problem.memory_limit,
            matching: Some(group.matching(rules, problem)),
            checker_arguments: [&problem.validator_flags[..], &group.output_arguments].concat(),
            validator_arguments: group.input_arguments,
        };
    }
    grading
}

/// What the format calls a path within the package, such as `secret/small`.
pub fn name_in_data(within: &Path) -> String {
    Vec::from_iter(within.iter().skip(1).map(|it| it.to_string_lossy())).join("/")
}

impl Group {
    fn matching(&self, rules: &mut PackageRules, problem: &Problem) -> Matching {
        if rules.checker.is_some() || rules.interactor.is_some() {
            return Matching::default();
        }
        let own = problem.validator_flags.iter().map(String::as_str);
        let (file, matching) = match Matching::from_kattis_flags(own.clone()) {
            Err(what) => (None, Err(what)),
            Ok(_) => {
                let flags = own.chain(self.output_arguments.iter().map(String::as_str));
                (self.output_source.as_deref(), Matching::from_kattis_flags(flags))
            }
        };
        matching.unwrap_or_else(|what| {
            rules.add_unknown(file.unwrap_or(SETTINGS.as_ref()), what);
            Matching::default()
        })
    }

    fn with_file(mut self, rules: &mut PackageRules, problem: &Problem, file: &Path) -> Self {
        let constant = problem.constant_in(&rules.root.join(file));
        constant.into_iter().for_each(|what| rules.add_unknown(file, what));
        let is_foreign = |name: &str, [old, new]: [&str; 2]| match problem.version {
            Version::Legacy => name == new,
            Version::Draft => false,
            Version::Current => name == old,
        };
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        Settings::read_yaml(rules, file, |settings, yaml| {
            for key in yaml.keys().into_iter().filter(|it| !IDLE_KEYS.contains(it)) {
                let is_about_arguments = OUTPUT_KEYS.contains(&key) || INPUT_KEYS.contains(&key);
                if is_foreign(key, OUTPUT_KEYS) || is_foreign(key, INPUT_KEYS) {
                    settings.unknown(format!("{key} belongs to another version of the format"));
                } else if is_foreign(&name, FILES) && is_about_arguments {
                    settings.unknown("it belongs to another version of the format");
                } else if OUTPUT_KEYS.contains(&key) {
                    self.output_arguments = owned(settings.words(yaml, key));
                    self.output_source = Some(file.to_owned());
                } else if INPUT_KEYS.contains(&key) {
                    self.input_arguments = input_arguments(settings, yaml, key);
                } else {
                    self.read_key(settings, yaml, key);
                }
            }
        });
        self
    }

    fn read_key(&mut self, settings: &mut Settings<'_>, yaml: YamlNode<'_>, key: &str) {
        if !["args", "grading", "on_reject", "grader_flags"].contains(&key) {
            return settings.unsupported("the key", key);
        }
        let policy = &mut self.policy;
        match (key, &settings.words(yaml, key)[..]) {
            ("grader_flags", flags) => {
                *policy = Policy {
                    goes_on_after_failure: policy.goes_on_after_failure,
                    ..Policy::default()
                };
                // The default grader ignores flags that it does not know.
                for &flag in flags {
                    match flag {
                        "worst_error" | "no_errors" => policy.choice = Choice::Worst,
                        "first_error" => policy.choice = Choice::First,
                        "always_accept" => policy.choice = Choice::None,
                        "ignore_sample" => policy.counts_only_last = true,
                        "accept_if_any_accepted" => policy.accepts_if_any_passes = true,
                        _ => {}
                    }
                }
            }
            (_, []) | ("grading", ["default"]) => {}
            ("on_reject", [word @ ("break" | "continue")]) => {
                policy.goes_on_after_failure = *word == "continue"
            }
            (_, words) => settings.unsupported(key, &words.join(" ")),
        }
    }
}

fn owned(words: Vec<&str>) -> Vec<String> {
    words.into_iter().map(String::from).collect()
}

/// The same for every validator, or a map that names some.
fn input_arguments(settings: &mut Settings<'_>, yaml: YamlNode<'_>, key: &str) -> Vec<Vec<String>> {
    let paths = Vec::from_iter(settings.rules.validators.iter().map(|it| it.sources.path.clone()));
    let map = yaml.get(key);
    if !map.is_map() {
        return vec![owned(settings.words(yaml, key)); paths.len()];
    }
    let named = match map.get("name").text().filter(|_| key == INPUT_KEYS[0]) {
        Some(name) => vec![(name, "flags")],
        None => map.keys().into_iter().map(|it| (it, it)).collect(),
    };
    let mut arguments = vec![Vec::new(); paths.len()];
    for (name, key) in named {
        let is_named =
            |path: &PathBuf| [path.file_name(), path.file_stem()].contains(&Some(name.as_ref()));
        if !paths.iter().any(is_named) {
            settings.unknown(format!("there is no input validator called {}", name.escape_debug()));
        }
        for (_, own) in paths.iter().zip(&mut arguments).filter(|it| is_named(it.0)) {
            *own = owned(settings.words(map, key));
        }
    }
    arguments
}
