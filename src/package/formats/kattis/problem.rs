//! `problem.yaml`, and the files that DOMjudge keeps a time limit in.

use std::path::Path;
use std::time::Duration;

use crate::package::programs::texts_of;
use crate::package::settings::{MEBIBYTES, Parser, SECONDS, Settings};
use crate::package::yaml::YamlNode;
use crate::package::{PackageRules, TimeRule};

pub const SETTINGS: &str = "problem.yaml";

/// The keys that are read, and those that change no verdict.
const KEYS: [&str; 25] = [
    "problem_format_version",
    "type",
    "limits",
    "validation",
    "validator_flags",
    "grading",
    "constants",
    "name",
    "uuid",
    "version",
    "author",
    "credits",
    "source",
    "source_url",
    "license",
    "rights_owner",
    "embargo_until",
    "keywords",
    "languages",
    "allow_file_writing",
    "scoring",
    "verified",
    "comment",
    "ans_is_output",
    "difficulty",
];
const LIMITS: [&str; 16] = [
    "time_limit",
    "time_multiplier",
    "time_multipliers",
    "time_resolution",
    "memory",
    "output",
    "time_safety_margin",
    "code",
    "compilation_time",
    "compilation_memory",
    "validation_time",
    "validation_memory",
    "validation_output",
    "validation_passes",
    "generator_time",
    "visualizer_time",
];
const FACTOR: Parser<f64> =
    ("a factor from 1 up", |it| it.parse().ok().filter(|it| (1.0..=1e6).contains(it)));

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Version {
    #[default]
    Legacy,
    /// `2023-07-draft` changed for years, so its packages spell things in the old way or the new.
    Draft,
    Current,
}

#[derive(Debug, Default)]
pub struct Problem {
    pub version: Version,
    pub is_interactive: bool,
    /// Whether it says that it has an output validator.
    pub is_custom: bool,
    /// These come before any group's.
    pub validator_flags: Vec<String>,
    /// Where set, it overrules each group's `on_reject`.
    pub goes_on_after_failure: Option<bool>,
    pub time_limit: Option<Duration>,
    pub memory_limit: Option<u64>,
    constants: Vec<String>,
}

impl Problem {
    pub fn read(rules: &mut PackageRules) -> Self {
        let read = Settings::read_yaml(rules, SETTINGS, Self::from_yaml);
        let mut problem = read.unwrap_or_default();
        let ini = Settings::read_text(rules, "domjudge-problem.ini", |settings, text| {
            Ok(read_ini(settings, text))
        });
        let own_file = Settings::read_text(rules, ".timelimit", |settings, text| {
            Ok(settings.parse("the time limit", text.trim(), SECONDS))
        });
        problem.time_limit = problem.time_limit.or(own_file.flatten()).or(ini.flatten());
        rules.time_rule = rules.time_rule.filter(|_| problem.time_limit.is_none());
        problem
    }

    fn from_yaml(settings: &mut Settings<'_>, yaml: YamlNode<'_>) -> Self {
        settings.allow_only(yaml, &KEYS);
        let version = match settings.text(yaml, "problem_format_version").unwrap_or("legacy") {
            "legacy" | "legacy-icpc" => Version::Legacy,
            "2023-07-draft" | "2023-07" => Version::Draft,
            "2025-09" | "2025-09-draft" => Version::Current,
            other => {
                settings.unsupported("problem_format_version", other);
                Version::Current
            }
        };
        let mut problem = Self { version, ..Self::default() };
        for key in ["type", "validation"] {
            for word in settings.words(yaml, key) {
                match (key, word) {
                    (_, "interactive") => problem.is_interactive = true,
                    ("validation", "custom") => problem.is_custom = true,
                    ("type", "pass-fail" | "scoring") | ("validation", "default" | "score") => {}
                    _ => settings.unsupported(key, word),
                }
            }
        }
        problem
            .validator_flags
            .extend(settings.words(yaml, "validator_flags").into_iter().map(String::from));
        if version == Version::Current && !problem.validator_flags.is_empty() {
            settings.unknown("validator_flags belongs to another version of the format");
        }
        problem.goes_on_after_failure = match yaml.get("grading").get("on_reject").text() {
            Some("first_error") => Some(false),
            Some("grade") => Some(true),
            _ => None,
        };
        problem
            .constants
            .extend(settings.map(yaml, "constants").keys().into_iter().map(String::from));
        let limits = settings.map(yaml, "limits");
        problem.read_limits(settings, limits);
        problem
    }

    fn read_limits(&mut self, settings: &mut Settings<'_>, limits: YamlNode<'_>) {
        settings.allow_only(limits, &LIMITS);
        let multipliers = settings.map(limits, "time_multipliers");
        settings.allow_only(multipliers, &["ac_to_time_limit", "time_limit_to_tle"]);
        let factor = settings.value(multipliers, "ac_to_time_limit", FACTOR);
        let factor = factor.or(settings.value(limits, "time_multiplier", FACTOR));
        let step = settings.value(limits, "time_resolution", SECONDS);
        settings.rules.time_rule = Some(TimeRule {
            factor: factor.unwrap_or(if self.version == Version::Legacy { 5.0 } else { 2.0 }),
            step: step.unwrap_or(Duration::from_secs(1)),
        });
        settings.rules.output_limit = settings.value(limits, "output", MEBIBYTES).or(Some(8 << 20));
        self.time_limit = settings.value(limits, "time_limit", SECONDS);
        // These are the defaults of the tools that read each version: BAPCtools, and problemtools.
        let usual = if self.version == Version::Current { 2048 << 20 } else { 1024 << 20 };
        self.memory_limit = settings.value(limits, "memory", MEBIBYTES).or(Some(usual));
    }

    /// Says so if the judge would put a constant's value into the file or folder at `path`.
    pub fn constant_in(&self, path: &Path) -> Option<String> {
        if self.constants.is_empty() {
            return None;
        }
        let is_used = |text: &str, name: &str| {
            ["}}", "."].iter().any(|end| text.contains(&["{{", name, end].concat()))
        };
        let name =
            texts_of(path).find_map(|text| self.constants.iter().find(|it| is_used(&text, it)))?;
        Some(format!(
            "it uses the constant {}, and constants are not filled in",
            name.escape_debug()
        ))
    }
}

/// Gives the time limit.
fn read_ini(settings: &mut Settings<'_>, text: &str) -> Option<Duration> {
    let mut limit = None;
    for (key, value) in
        text.trim_start_matches('\u{feff}').lines().filter_map(|it| it.split_once('='))
    {
        let value =
            value.split([';', '#']).next().unwrap_or_default().trim().trim_matches(['"', '\'']);
        match key.trim() {
            "timelimit" => limit = settings.parse("timelimit", value, SECONDS),
            key @ ("special_run" | "special_compare" | "special_compare_args")
                if !value.is_empty() =>
            {
                settings.unsupported(key, value)
            }
            _ => {}
        }
    }
    limit
}
