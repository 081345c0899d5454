//! From a description, a user's or our own, to a task.

use std::time::Duration;

use super::{hdu2516, hdu4388, uva1567};
use crate::description::Mistake;
use crate::grammar::Grammar;
use crate::grammar::compile::{Additions, Compiled, compile, compile_alone};
use crate::grammar::output::GameSignature;
use crate::task::{BuiltIn, Origin, Task};

/// Every built-in problem.
pub static ALL: &[&BuiltIn] = &[&uva1567::PROBLEM, &hdu2516::PROBLEM, &hdu4388::PROBLEM];

fn games() -> Vec<GameSignature> {
    ALL.iter().map(|problem| problem.game.signature).collect()
}

/// The task that `text` describes.
pub fn described(name: &str, text: &str, additions: Additions<'_>) -> Result<Task, Mistake> {
    let source = crate::text::quote::visible(name.as_bytes());
    let Compiled {
        grammar,
        output,
        game,
        time_limit,
        memory_limit,
        guesses,
        doubts,
        group,
        groups,
    } = compile(&source, text, additions, &games())?;
    let with_game = |(name, answer)| {
        Some((ALL.iter().map(|it| &it.game).find(|it| it.signature.name == name)?, answer))
    };
    Ok(Task {
        name: name.to_owned(),
        origin: Origin { text: text.to_owned(), group, limits: additions.limits.to_vec() },
        grammar,
        groups,
        has_layout: true,
        output,
        time_limit: time_limit.unwrap_or(Duration::from_secs(2)),
        memory_limit: memory_limit.unwrap_or(256 << 20),
        guesses,
        doubts: doubts.iter().map(Mistake::to_string).collect(),
        game: game.and_then(with_game),
        built_in: None,
    })
}

/// Each group that is not in force, as `--group` would give it beside the task's added limits.
/// Those may contradict a group, which is why [`Task::groups`] goes without them.
pub fn groups_with_limits(task: &Task) -> Vec<(&str, Result<Grammar, Mistake>)> {
    let Origin { text, limits, .. } = &task.origin;
    let source = crate::text::quote::visible(task.name.as_bytes());
    let compile = |group| compile_alone(&source, text, Additions { group, limits }, &games());
    task.groups.iter().map(|(group, _)| (&**group, compile(Some(group)))).collect()
}

/// A built-in problem under one of its names. Its profiles and mistakes are made for its own limits,
/// so added ones drop them.
pub fn built_in(
    problem: &'static BuiltIn,
    name: &str,
    additions: Additions<'_>,
) -> Result<Task, Mistake> {
    let task = described(problem.name, &problem.description_as(name), additions)?;
    Ok(Task { built_in: additions.limits.is_empty().then_some(problem), ..task })
}

/// A problem of which nothing is known.
pub fn undescribed() -> Task {
    let any = described("", "input:\n  blank\n", Additions::default());
    Task { has_layout: false, ..any.expect("that is a description") }
}
