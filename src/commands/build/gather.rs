//! Searches for the candidates of one subtask.

use std::time::Duration;

use super::{Plan, Tell};
use crate::referee::GameOracle;
use crate::search::{Evaluator, KillBudget, KillError, KillSearch, Origin, Programs};
use crate::search::{SearchError, Stress, StressBudget};
use crate::text::quote::counted;
use crate::validate::Validator;

/// For a problem without groups.
const USUAL: KillBudget =
    KillBudget { runs: 26_000, time: Duration::from_secs(10), patience: Duration::from_secs(24) };

pub struct Gathered<'a> {
    pub search: KillSearch<'a>,
    /// What strong data has, and no candidate does.
    pub left_open: Vec<String>,
}

/// `group` is the subtask's name, unless it has the problem's whole limits.
pub fn gather<'a>(
    plan: &Plan<'a>,
    evaluator: &'a Evaluator<'a>,
    group: Option<&str>,
    programs: Programs<'a>,
    tell: Tell<'_>,
) -> Result<Gathered<'a>, KillError> {
    let (budget, task) = (budget(plan, group.is_some()), evaluator.referee.task);
    let game = plan.game.filter(|_| group.is_none());
    // With one seed, subtasks would share most of their small files.
    let number =
        plan.groups.iter().position(|it| Some(&*it.0) == group).map_or(0, |it| it as u64 + 1);
    let mut search =
        KillSearch::new(evaluator, game, programs, plan.seed ^ (number << 32), plan.threads)?;
    let (place, validator) =
        (group.map_or(String::new(), |it| format!("{it}: ")), Validator::new(&task.grammar, false));
    let samples =
        Vec::from_iter(plan.samples.iter().filter(|it| validator.accepts(&it.input)).cloned());
    let show = |files, killed| {
        tell(format!(
            "{place}{} tried, {killed} wrong programs and mutants killed",
            counted(files as u64, "file")
        ))
    };

    let edge_cases = game.map(GameOracle::fixed_files).transpose().map_err(SearchError::from)?;
    let origin = |number| Origin::Hard(format!("the game's edge cases, part {number}"));
    search.add(edge_cases.into_iter().flatten().map(|it| it.input).zip((1..).map(origin)))?;
    search.add(samples.iter().map(|it| (it.input.clone(), Origin::Given(it.name.clone()))))?;
    search.run(&samples, budget, &show)?;
    tell(format!("{place}reaching the bounds"));
    let time = budget.time.max(USUAL.time);
    let mut left_open = Vec::from_iter(
        search.add_hard_inputs(time)?.iter().map(|it| format!("there was no time to draw {it}")),
    );
    let open = |it: &String| {
        format!("found no legal test with {it}; if there is none, say so in the limits")
    };
    left_open.extend(search.close_gaps(time)?.iter().map(open));

    for (at, &wrong) in (programs.mutant_count()..).zip(programs.wrong).filter(|_| group.is_none())
    {
        if search.kills(at) == 0 {
            tell(format!("looking for a test that {} fails", wrong.name()));
            let mut stress = Stress::new(evaluator, game, wrong, plan.seed)?;
            stress.samples = &samples;
            let time =
                plan.duration.map_or(StressBudget::Usual, |_| StressBudget::Time(budget.time));
            let found = stress.search(time, plan.threads, |_| {})?.1;
            search.add(found.map(|it| (it.attempt.input, Origin::Aimed)))?;
        }
    }
    tell(format!("{place}comparing the best files"));
    search.improve(plan.tests / (1 + usize::from(group.is_some())), budget.time / 2)?;
    Ok(Gathered { search, left_open })
}

/// All groups together get as much as the whole problem does. Choosing gets half as long again.
fn budget(plan: &Plan<'_>, is_group: bool) -> KillBudget {
    let parts = if plan.groups.is_empty() { 3 } else { 6 };
    let timed = |time| KillBudget { runs: u64::MAX, time, patience: time };
    let whole = plan.duration.map_or(USUAL, |it| timed(it / parts * 2));
    let shares = if is_group { plan.groups.len().max(2) as u32 } else { 1 };
    KillBudget {
        runs: whole.runs / u64::from(shares),
        time: whole.time / shares,
        patience: whole.patience / shares,
    }
}
