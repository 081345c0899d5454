//! Shares the tests among the subtasks, and says why each is there.

use std::collections::BTreeSet;

use super::gather::{Gathered, gather};
use super::{BuildError, Plan, Report, Tell};
use crate::coverage::Targets;
use crate::grammar::{Grammar, Relation, Role, Slot, Test};
use crate::package::{NewTest, Subtask};
use crate::program::{Executor, Start};
use crate::referee::Referee;
use crate::search::{
    Candidate, Choice, Evaluator, KillSearch, Mark, Need, Origin, Programs, Sample,
};
use crate::text::quote::{self, counted};

/// The tests so far, which have no names or answers yet.
struct Selection<'a> {
    plan: &'a Plan<'a>,
    tests: Vec<NewTest>,
    /// The mutants that some candidate kills, and those that some test does.
    wrong: BTreeSet<usize>,
    killed: BTreeSet<usize>,
    report: &'a mut Report,
}

/// The samples, and then the tests of each subtask.
pub fn tests(
    plan: &Plan<'_>,
    programs: Programs<'_>,
    report: &mut Report,
    tell: Tell<'_>,
) -> Result<(Vec<Subtask>, Vec<NewTest>), BuildError> {
    let evaluator = |task| Evaluator::new(Referee { task, start: Start::Warm, ..plan.referee });
    let (whole, stopped) = (evaluator(plan.referee.task), |error| plan.stopped(error, tell));
    let widest = gather(plan, &whole, None, programs, tell).map_err(stopped)?;
    require_candidates(&widest, &whole, "")?;

    let count = programs.mutant_count();
    if count > 0
        && widest
            .search
            .pool
            .iter()
            .all(|it| it.marks[..count].iter().all(|&it| it == Mark::Untried))
    {
        report.mutants.none =
            Some("the reference gives other answers when it is built with them".into());
    }

    let full =
        plan.groups.iter().rposition(|it| adds_nothing(&it.1.grammar, &plan.referee.task.grammar));
    let groups = Vec::from_iter(
        plan.groups.iter().enumerate().filter(|it| Some(it.0) != full).map(|it| it.1),
    );
    let mut subtasks =
        Vec::from_iter(groups.iter().map(|it| Subtask { name: it.0.clone(), is_group: true }));
    let is_free = |name: &String| plan.groups.iter().all(|it| !it.0.eq_ignore_ascii_case(name));
    let mut names = std::iter::successors(Some("full".to_owned()), |it| Some(format!("{it}_")));
    let name = full.map(|it| plan.groups[it].0.clone()).or_else(|| names.find(is_free));
    subtasks.push(Subtask { name: name.unwrap_or_default(), is_group: full.is_some() });

    let sample = |it: &Sample| NewTest {
        name: String::new(),
        subtask: None,
        input: it.input.clone(),
        answer: it.answer.clone().unwrap_or_default(),
        reason: "a sample".into(),
    };
    let (wrong, killed) = Default::default();
    let mut selection =
        Selection { plan, tests: plan.samples.iter().map(sample).collect(), wrong, killed, report };
    // The widest subtask gets two shares.
    let share = ((plan.tests - plan.samples.len()) / (groups.len() + 2)).max(1);
    for (index, (name, task)) in groups.iter().enumerate() {
        let own = evaluator(task);
        let gathered = gather(plan, &own, Some(name), programs, tell).map_err(stopped)?;
        require_candidates(&gathered, &own, &format!(" of group {name}"))?;
        selection.add(gathered, index, &format!("{name}: "), share);
    }
    let place = if plan.groups.is_empty() {
        String::new()
    } else {
        format!("{}: ", subtasks[groups.len()].name)
    };
    selection.add(widest, groups.len(), &place, plan.tests - selection.tests.len());

    let Selection { mut tests, wrong, killed, report, .. } = selection;
    let (all, mutants) = (tests.len(), &mut report.mutants);
    (mutants.made, mutants.wrong, mutants.killed) =
        (if mutants.none.is_some() { 0 } else { count }, wrong.len(), killed.len());
    for (number, test) in (1..).zip(&mut tests) {
        test.name = plan.format.test_name(number, all, &subtasks, test.subtask);
    }
    Ok((subtasks, tests))
}

/// Whether a `group` only repeats limits of the `whole` problem, as a last one often does.
fn adds_nothing(group: &Grammar, whole: &Grammar) -> bool {
    let is_kept_already = |test: &Test, slot: Slot| {
        let own = &group.slots[slot];
        let same = whole.slots.iter().find(|it| (&it.name, it.scale) == (&own.name, own.scale));
        same.zip(test.fixed_range(slot))
            .is_some_and(|(it, range)| it.range.intersect(range) == it.range)
    };
    let mut added = group
        .rules
        .iter()
        .filter(|it| it.role != Role::Implied && !whole.limits.contains(&group.limits[it.limit]));
    added.all(|rule| match &rule.test {
        Test::Add(..) | Test::CloseSum(_) => true,
        Test::Compare(it) if it.relation == Relation::Unequal => false,
        test => test.slots().into_iter().any(|slot| is_kept_already(test, slot)),
    })
}

fn require_candidates(
    gathered: &Gathered<'_>,
    evaluator: &Evaluator<'_>,
    whose: &str,
) -> Result<(), BuildError> {
    if !gathered.search.pool.is_empty() {
        return Ok(());
    }
    Err(BuildError::Other(match evaluator.first_refusal.get() {
        Some(refusal) => {
            format!("the validator refused every file{whose}{}", quote::last_lines(&refusal.stderr))
        }
        None => format!("no legal file{whose} was found"),
    }))
}

impl Selection<'_> {
    /// Adds up to `count` tests to a subtask, the smallest first.
    fn add(
        &mut self,
        Gathered { mut search, left_open }: Gathered<'_>,
        subtask: usize,
        place: &str,
        count: usize,
    ) {
        // Where there are subtasks, samples score nothing, so they stand for no other test.
        let is_sample = |it: &Candidate| {
            self.plan.groups.is_empty() && self.plan.samples.iter().any(|own| own.input == it.input)
        };
        let (chooser, pool) = (search.chooser(), &search.pool);
        let samples = Vec::from_iter((0..pool.len()).filter(|&it| is_sample(&pool[it])));
        let mut chosen = chooser.choose(&samples, samples.len() + count, |_| true);
        let met = Vec::from_iter(chosen.iter().flat_map(|it| it.needs.clone()));
        let mutant = |need: &Need| if let Need::Mutant(index) = need { Some(*index) } else { None };
        self.wrong.extend(chooser.needs.iter().filter_map(mutant));
        self.killed.extend(met.iter().filter_map(mutant));

        let name = |need: &Need| name(need, self.plan, search.targets());
        let unmet =
            Vec::from_iter(chooser.needs.iter().filter(|it| !met.contains(it)).filter_map(name));
        let open = &mut self.report.left_open;
        open.extend(
            (!unmet.is_empty())
                .then(|| format!("{place}more --tests would add {}", unmet.join("; "))),
        );
        open.extend(left_open.iter().map(|it| format!("{place}{it}")));
        open.extend(search.is_cut_short.then(|| {
            format!(
                "{place}there was time for only {}; a longer --duration makes stronger tests",
                counted(pool.len() as u64, "file")
            )
        }));
        self.report.files_tried += pool.len();

        chosen.drain(..samples.len());
        // Every legal file is a sample, and a judge needs some other test.
        if chosen.is_empty() {
            chosen.push(Choice { index: 0, needs: Vec::new() });
        }
        chosen.sort_by_key(|it| (pool[it.index].input.len(), it.index));
        let reasons = Vec::from_iter(
            chosen.iter().map(|it| reason(&pool[it.index], &search, &it.needs, &name)),
        );
        for (Choice { index, .. }, reason) in chosen.into_iter().zip(reasons) {
            let input = std::mem::take(&mut search.pool[index].input);
            self.tests.push(NewTest {
                name: String::new(),
                subtask: Some(subtask),
                input,
                answer: Vec::new(),
                reason,
            });
        }
    }
}

/// Mutants are only counted.
fn name(need: &Need, plan: &Plan<'_>, targets: &Targets<'_>) -> Option<String> {
    Some(match need {
        Need::Mutant(_) => return None,
        Need::Wrong(index) => format!("against {}", plan.wrong[*index].name()),
        Need::Gap(gap) => targets.name(*gap),
        Need::Answer(kind, None) => kind.to_string(),
        Need::Answer(kind, Some(is_large)) => {
            format!("{kind}, {}", if *is_large { "large" } else { "small" })
        }
        Need::Slowest => "the slowest input".into(),
        Need::Special(name) => name.clone(),
    })
}

fn reason(
    candidate: &Candidate,
    search: &KillSearch<'_>,
    needs: &[Need],
    name: &dyn Fn(&Need) -> Option<String>,
) -> String {
    let mut parts = Vec::from_iter(needs.iter().filter_map(name));
    let mutants = search.programs().mutants.map_or(&[][..], |it| &it.all);
    let killed = || (0..mutants.len()).filter(|&it| candidate.marks[it].is_kill());
    match (needs.len() - parts.len(), killed().min_by_key(|&it| search.kills(it))) {
        (0, _) if !parts.is_empty() => {}
        (0, None) => parts.push("sizes, values or an answer that the others lack".into()),
        (0, Some(rarest)) => {
            let (count, line) =
                (counted(killed().count() as u64, "mutant"), mutants[rarest].diff.line);
            parts.push(format!("kills {count} again, as on line {line}"))
        }
        (first, _) => parts.push(format!("kills {}", counted(first as u64, "more mutant"))),
    }
    parts.extend(
        (candidate.origin == Origin::Packed)
            .then(|| format!("packs {}", counted(candidate.reached.cases, "case"))),
    );
    parts.join("; ")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::compact_task;

    #[test]
    fn a_group_stands_for_the_whole_problem_only_if_it_rules_nothing_out() {
        let (input, limits) =
            ("t; cases t:; >n k", "1 <= t <= 9; 1 <= k <= n <= 10^6; total(n) <= 2*10^6");
        let grammar = |more: &str| compact_task(input, &format!("{limits}; {more}"), "").grammar;
        for (more, is_whole) in [
            ("1 <= n <= 1000000; k <= 10^7", true),
            ("total(n) <= 2000000", true),
            ("total(n) <= 1999999", false),
            ("n != 777777", false),
            ("k < n", false),
            ("n == 5 or k < 999999", false),
        ] {
            assert_eq!(adds_nothing(&grammar(more), &grammar("t <= 9")), is_whole, "{more}");
        }
    }
}
