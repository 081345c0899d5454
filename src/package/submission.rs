//! A solution that comes with a package, and the verdicts that it must earn.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::TestFiles;
use super::grading::Grading;
use super::verdicts::Verdicts;
use crate::program::{Sources, Verdict};
use crate::text::quote;

#[derive(Clone, Debug)]
pub struct Submission {
    /// Its path among the submissions, such as `accepted/a.cpp`.
    pub name: PathBuf,
    pub sources: Sources,
    pub expected: Expected,
    /// Why running it as it stands would not be what its judge does.
    pub cannot_run: Option<String>,
}

/// A test that was run, and how it was failed.
pub type TestVerdict<'a> = (&'a TestFiles, Option<Verdict>);

/// The verdicts that a solution must earn. The default says nothing.
#[derive(Clone, Debug, Default)]
pub struct Expected(Kind);

#[derive(Clone, Debug)]
enum Kind {
    /// Each of these must be met.
    Demands(Vec<Demand>),
    /// The one verdict that `grading` gives must be among `wanted`.
    Graded { grading: Arc<Grading>, wanted: Verdicts, is_partial: bool },
}

impl Default for Kind {
    fn default() -> Self {
        Self::Demands(Vec::new())
    }
}

/// What is asked of the runs on some tests.
#[derive(Clone, Debug)]
pub(super) struct Demand {
    /// Every run must have one of these.
    pub permitted: Verdicts,
    /// Some run must have one of these.
    pub required: Verdicts,
    /// It is `None` for all tests.
    scope: Option<Scope>,
}

#[derive(Clone, Debug)]
struct Scope {
    name: String,
    inputs: HashSet<PathBuf>,
}

impl Demand {
    /// Any run may have one of these verdicts, and no other.
    pub const fn only(permitted: Verdicts) -> Self {
        Self { permitted, required: Verdicts::ANY, scope: None }
    }

    /// Some run must fail in one of these ways, and the others must do so or pass.
    pub const fn failing(required: Verdicts) -> Self {
        Self { permitted: required.or(Verdicts::PASS), required, scope: None }
    }

    /// The same for just some tests, unless there are none.
    pub fn on<'a>(self, name: &str, tests: impl Iterator<Item = &'a TestFiles>) -> Option<Self> {
        let inputs = HashSet::from_iter(tests.map(|it| it.input.clone()));
        let name = quote::visible(name.as_bytes());
        (!inputs.is_empty()).then_some(Self { scope: Some(Scope { name, inputs }), ..self })
    }

    /// The verdicts that it is about, each with the index of its run.
    fn verdicts(&self, runs: &[TestVerdict<'_>]) -> impl Iterator<Item = (usize, Option<Verdict>)> {
        let covers =
            |test: &TestFiles| self.scope.as_ref().is_none_or(|it| it.inputs.contains(&test.input));
        runs.iter().enumerate().filter(move |(_, run)| covers(run.0)).map(|(at, run)| (at, run.1))
    }

    fn forbidden(&self, runs: &[TestVerdict<'_>]) -> Option<(usize, Option<Verdict>)> {
        self.verdicts(runs).find(|it| !self.permitted.has(it.1))
    }

    fn has_required(&self, runs: &[TestVerdict<'_>]) -> bool {
        self.required == Verdicts::ANY || self.verdicts(runs).any(|it| self.required.has(it.1))
    }

    /// Whether it is met, whatever the later runs give.
    fn is_sure(&self, runs: &[TestVerdict<'_>]) -> bool {
        let is_over = |scope: &Scope| scope.inputs.len() == self.verdicts(runs).count();
        self.has_required(runs)
            && (self.permitted == Verdicts::ANY || self.scope.as_ref().is_some_and(is_over))
    }

    fn complaint(&self, wanted: Verdicts, found: Option<Verdict>) -> String {
        let place = self.scope.as_ref().map(|it| format!(" on {}", it.name)).unwrap_or_default();
        complaint(wanted, &place, found)
    }
}

fn complaint(wanted: Verdicts, place: &str, found: Option<Verdict>) -> String {
    let found = found.map_or("passes".to_owned(), |it| format!("gets {}", it.name()));
    format!("should {wanted}{place}, but {found}")
}

impl Expected {
    /// For a solution that must pass every test, or must fail some test in any way.
    pub fn passing(should_pass: bool) -> Self {
        Self::meeting([match should_pass {
            true => Demand::only(Verdicts::PASS),
            false => Demand::failing(Verdicts::FAILURE),
        }])
    }

    pub(super) fn meeting(demands: impl IntoIterator<Item = Demand>) -> Self {
        let asks = |it: &Demand| it.permitted != Verdicts::ANY || it.required != Verdicts::ANY;
        Self(Kind::Demands(demands.into_iter().filter(asks).collect()))
    }

    pub(super) fn graded(grading: &Arc<Grading>, wanted: Verdicts) -> Self {
        Self(Kind::Graded { grading: Arc::clone(grading), wanted, is_partial: false })
    }

    /// For a solution that is accepted as a whole, though it is not meant to earn every point.
    pub(super) fn partial(grading: &Arc<Grading>) -> Self {
        Self(Kind::Graded {
            grading: Arc::clone(grading),
            wanted: Verdicts::PASS,
            is_partial: true,
        })
    }

    /// Whether it must pass every test, or must fail one. It is `None` if it may do either.
    /// A grader may forgive a failure in one that should pass, so only [`Self::unmet`] can blame it.
    pub fn should_pass(&self) -> Option<bool> {
        match &self.0 {
            Kind::Demands(all) if all.iter().any(|it| !it.required.has(None)) => Some(false),
            Kind::Demands(all) => all
                .iter()
                .any(|it| it.scope.is_none() && it.permitted == Verdicts::PASS)
                .then_some(true),
            Kind::Graded { wanted, .. } if !wanted.has(None) => Some(false),
            Kind::Graded { wanted, is_partial, .. } => {
                (*wanted == Verdicts::PASS && !is_partial).then_some(true)
            }
        }
    }

    pub fn asks_nothing(&self) -> bool {
        matches!(&self.0, Kind::Demands(all) if all.is_empty())
    }

    /// Whether it is allowed to run out of time.
    pub fn may_time_out(&self) -> bool {
        let timeout = Some(Verdict::TimeLimit);
        match &self.0 {
            Kind::Demands(all) => {
                all.iter().all(|it| it.scope.is_some() || it.permitted.has(timeout))
            }
            Kind::Graded { wanted, is_partial, .. } => *is_partial || wanted.has(timeout),
        }
    }

    /// Whether its judge would stop after these first tests, or later ones could not change what is asked.
    pub fn is_settled(&self, so_far: &[TestVerdict<'_>]) -> bool {
        match &self.0 {
            Kind::Demands(all) => {
                all.iter().any(|it| it.forbidden(so_far).is_some())
                    || (!all.is_empty() && all.iter().all(|it| it.is_sure(so_far)))
            }
            Kind::Graded { grading, .. } => grading.is_settled(so_far),
        }
    }

    /// What is amiss, as in `should get time limit, but gets wrong answer`, with the index of the
    /// run that shows it if one does. It is given all the runs, or those that settle it.
    pub fn unmet(&self, runs: &[TestVerdict<'_>]) -> Option<(Option<usize>, String)> {
        match &self.0 {
            Kind::Demands(all) => {
                let forbidden = all.iter().filter_map(|it| Some((it, it.forbidden(runs)?)));
                if let Some((demand, (at, found))) = forbidden.min_by_key(|it| it.1.0) {
                    let wanted =
                        if demand.required.has(found) { demand.permitted } else { demand.required };
                    return Some((Some(at), demand.complaint(wanted, found)));
                }
                let demand = all.iter().find(|it| !it.has_required(runs))?;
                let (at, found) = demand.verdicts(runs).find(|it| it.1.is_some()).unzip();
                Some((at, demand.complaint(demand.required, found.flatten())))
            }
            Kind::Graded { grading, wanted, .. } => {
                let (at, found) = grading.grade(runs).unzip();
                (!wanted.has(found)).then(|| (at, complaint(*wanted, "", found)))
            }
        }
    }
}
