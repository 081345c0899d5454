//! The programs that `problem.xml` names: helpers, solutions, and what they are built with.

use std::collections::HashSet;
use std::path::PathBuf;

use roxmltree::Node;

use super::{TestSet, find};
use crate::package::formats::Member;
use crate::package::programs::{PYTHON_2, is_header};
use crate::package::settings::Settings;
use crate::package::submission::Demand;
use crate::package::verdicts::Verdicts;
use crate::package::{Expected, Included, PackageHelper};
use crate::program::Protocol;

pub fn read_helpers<'a>(settings: &mut Settings<'_>, problem: Node<'a, 'a>) {
    let mut helpers = |path: &[&str]| {
        let nodes = find(problem, path).into_iter();
        Vec::from_iter(nodes.filter_map(|it| helper(settings, problem, it)))
    };
    let checker = helpers(&["assets", "checker"]).pop();
    let interactor = helpers(&["assets", "interactor"]).pop();
    let mut validators = helpers(&["assets", "validators", "validator"]);
    // Older packages have just one.
    validators.extend(helpers(&["assets", "validator"]));
    if find(problem, &["assets", "interactor", "runs", "run"]).len() > 1 {
        settings.unknown("an interactor with several runs is not supported");
    }
    let rules = &mut *settings.rules;
    (rules.checker, rules.interactor, rules.validators) = (checker, interactor, validators);
}

fn helper<'a>(
    settings: &mut Settings<'_>,
    problem: Node<'a, 'a>,
    node: Node<'a, 'a>,
) -> Option<PackageHelper> {
    let role = node.tag_name().name();
    if let Some(kind) = node.attribute("type").filter(|&it| it != "testlib") {
        settings.unsupported(&format!("a {role} of the type"), kind);
    }
    let (path, language) = source(settings, node, role)?;
    if is_python_2(language) {
        settings.unsupported(&format!("a {role} in"), language);
    }
    let mut included = resources(settings, problem, role);
    included.retain(|it| it.parent() != path.parent());
    let mut helper = PackageHelper::new(path, Protocol::Testlib);
    (helper.sources.included, helper.sources.prefers_pypy) = (included, language.contains("pypy"));
    Some(helper)
}

/// A program's file, and Polygon's name for its language.
fn source<'a>(
    settings: &mut Settings<'_>,
    program: Node<'a, 'a>,
    role: &str,
) -> Option<(PathBuf, &'a str)> {
    let source = find(program, &["source"]).pop();
    let Some(name) = source.and_then(|it| it.attribute("path")) else {
        settings.unknown(format!("a {role} has no source"));
        return None;
    };
    Some((settings.file(role, name)?, source?.attribute("type").unwrap_or_default()))
}

fn is_python_2(language: &str) -> bool {
    ["python.2", "python.pypy2"].iter().any(|it| language.starts_with(it))
}

/// The resources that are meant for programs in a `role`. Any helper may use a header that names none.
fn resources<'a>(settings: &mut Settings<'_>, problem: Node<'a, 'a>, role: &str) -> Vec<PathBuf> {
    let resource = |file: Node<'a, 'a>| {
        let name = file.attribute("path")?;
        match &find(file, &["assets", "asset"])[..] {
            // It may be for the generators alone, so its absence is left for a build to report.
            [] if role == "solution"
                || !is_header(name.as_ref())
                || !settings.rules.root.join(name).exists() =>
            {
                None
            }
            [] => settings.file("resource", name),
            roles if roles.iter().any(|it| it.attribute("name") == Some(role)) => {
                settings.file("resource", name)
            }
            _ => None,
        }
    };
    find(problem, &["files", "resources", "file"]).into_iter().filter_map(resource).collect()
}

pub fn read_solutions<'a>(
    settings: &mut Settings<'_>,
    problem: Node<'a, 'a>,
    sets: &[TestSet<'_>],
    tests: &[Member<'_>],
) {
    let included = resources(settings, problem, "solution");
    settings.rules.included.extend(included.into_iter().map(Included::by_extension));
    let (home, mut solutions) = (settings.rules.root.join("solutions"), Vec::new());
    for node in find(problem, &["assets", "solutions", "solution"]) {
        let source = find(node, &["source"]).pop();
        let [name, language] =
            ["path", "type"].map(|key| source.and_then(|it| it.attribute(key)).unwrap_or_default());
        if node.attribute("tag") == Some("do-not-run") {
            continue;
        }
        let tags = [node].into_iter().chain(find(node, &["extra-tags", "extra-tag"]));
        let demands = Vec::from_iter(tags.filter_map(|it| demand(settings, it, sets, tests)));
        // Packages are often passed on without some solutions, which changes no verdict.
        let path = settings.locate(name);
        let place = path
            .clone()
            .unwrap_or_else(|_| home.join(PathBuf::from(name).file_name().unwrap_or_default()));
        let mut solution = settings.rules.submission(&home, place, Expected::meeting(demands));
        solution.sources.prefers_pypy = language.contains("pypy");
        solution.cannot_run = path
            .err()
            .map(|fault| format!("it {fault}"))
            .or(is_python_2(language).then(|| PYTHON_2.into()));
        solutions.push(solution);
    }
    settings.rules.submissions =
        (!find(problem, &["assets", "solutions"]).is_empty()).then_some(solutions);
}

/// What the tag of a solution asks, or an extra tag for one of its test sets or groups.
fn demand(
    settings: &mut Settings<'_>,
    node: Node<'_, '_>,
    sets: &[TestSet<'_>],
    tests: &[Member<'_>],
) -> Option<Demand> {
    let demand = match node.attribute("tag")? {
        "main" | "accepted" => Demand::only(Verdicts::PASS),
        "rejected" | "failed" => Demand::failing(Verdicts::FAILURE),
        "wrong-answer" | "presentation-error" => Demand::failing(Verdicts::WRONG),
        "time-limit-exceeded" => Demand::failing(Verdicts::SLOW),
        "memory-limit-exceeded" => Demand::failing(Verdicts::MEMORY),
        "time-limit-exceeded-or-accepted" => Demand::only(Verdicts::SLOW.or(Verdicts::PASS)),
        "time-limit-exceeded-or-memory-limit-exceeded" => {
            Demand::failing(Verdicts::SLOW.or(Verdicts::MEMORY))
        }
        "do-not-run" => return None,
        other => {
            settings.unsupported("the tag", other);
            return None;
        }
    };
    let [set, group] = ["testset", "group"].map(|key| node.attribute(key));
    let name = match (set, group) {
        (_, Some(group)) => format!("group {group}"),
        (Some(set), None) => format!("test set {set}"),
        (None, None) => return Some(demand),
    };
    let inputs =
        sets.iter().filter(|it| set.is_none_or(|set| it.name == set)).flat_map(TestSet::inputs);
    let inputs: HashSet<_> =
        inputs.filter(|it| group.is_none() || it.1 == group).map(|it| it.0).collect();
    demand.on(&name, tests.iter().filter(|it| inputs.contains(&it.within)).map(|it| &*it.test))
}
