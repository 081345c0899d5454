//! One verdict for a whole submission, as the default grader of the legacy Kattis format gives it.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::TestVerdict;
use super::verdicts::Verdicts;
use crate::program::Verdict;

/// How a group's verdict follows from those of its members.
#[derive(Clone, Copy, Debug, Default)]
pub struct Policy {
    pub goes_on_after_failure: bool,
    pub choice: Choice,
    /// Whether only the last member counts, which is how samples are ignored.
    pub counts_only_last: bool,
    pub accepts_if_any_passes: bool,
}

/// Which of several failures is the group's.
#[derive(Clone, Copy, Debug, Default)]
pub enum Choice {
    #[default]
    Worst,
    First,
    None,
}

/// A group of tests. Its members are judged in the order of their names.
#[derive(Debug, Default)]
pub struct Grading {
    policy: Policy,
    members: BTreeMap<OsString, Member>,
}

#[derive(Debug)]
enum Member {
    Test(PathBuf),
    Group(Grading),
}

/// The run that gives a group its failure, with its index, or `None` if the group passes.
pub type Grade = Option<(usize, Verdict)>;

/// The verdict waits for a test that has not been run.
struct Pending;

impl Grading {
    /// Adds a test as `name`, under `groups`: each a name and a policy, from this group inwards.
    pub fn add(&mut self, groups: &[(OsString, Policy)], name: OsString, input: &Path) {
        let Some(((_, policy), inner)) = groups.split_first() else { return };
        self.policy = *policy;
        match inner.first() {
            None => _ = self.members.insert(name, Member::Test(input.to_owned())),
            Some((folder, _)) => {
                let member = self.members.entry(folder.clone());
                if let Member::Group(group) = member.or_insert(Member::Group(Self::default())) {
                    group.add(inner, name, input);
                }
            }
        }
    }

    /// Whether the judge would need no more than these runs.
    pub fn is_settled(&self, runs: &[TestVerdict<'_>]) -> bool {
        let grades = grades(runs);
        self.grade_by(&|input| grades.get(input).map(|&it| Some(it)).ok_or(Pending)).is_ok()
    }

    /// Tests that were not run are left out.
    pub fn grade(&self, runs: &[TestVerdict<'_>]) -> Grade {
        let grades = grades(runs);
        self.grade_by(&|input| Ok(grades.get(input).copied())).ok().flatten().flatten()
    }

    /// Gives `None` for a group whose tests are all left out.
    fn grade_by(
        &self,
        of_test: &dyn Fn(&Path) -> Result<Option<Grade>, Pending>,
    ) -> Result<Option<Grade>, Pending> {
        let mut grades = Vec::new();
        for member in self.members.values() {
            grades.extend(match member {
                Member::Test(input) => of_test(input)?,
                Member::Group(group) => group.grade_by(of_test)?,
            });
            if !self.policy.goes_on_after_failure && matches!(grades.last(), Some(Some(_))) {
                break;
            }
        }
        Ok((!grades.is_empty()).then(|| self.policy.combine(&grades)))
    }
}

fn grades<'a>(runs: &[TestVerdict<'a>]) -> HashMap<&'a Path, Grade> {
    let runs = runs.iter().enumerate();
    runs.map(|(at, &(test, verdict))| (&*test.input, verdict.map(|it| (at, it)))).collect()
}

impl Policy {
    fn combine(self, grades: &[Grade]) -> Grade {
        const WORST_FIRST: [Verdicts; 4] =
            [Verdicts::CRASH, Verdicts::SLOW, Verdicts::OUTPUT, Verdicts::WRONG];
        let grades = if self.counts_only_last { &grades[grades.len() - 1..] } else { grades };
        let mut failures = grades.iter().flatten().copied();
        match self.choice {
            _ if self.accepts_if_any_passes && grades.contains(&None) => None,
            Choice::Worst => {
                failures.min_by_key(|run| WORST_FIRST.iter().position(|it| it.has(Some(run.1))))
            }
            Choice::First => failures.next(),
            Choice::None => None,
        }
    }
}
