//! Sets of the ways in which a run can end.

use std::fmt;

use crate::program::Verdict;

/// A judge has fewer verdicts than we do, so each of its own is a set of ours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Verdicts(u8);

impl Verdicts {
    pub const NONE: Self = Self(0);
    pub const ANY: Self = Self(u8::MAX);
    pub const PASS: Self = Self(1);
    pub const FAILURE: Self = Self(!Self::PASS.0);
    pub const WRONG: Self = Self::of(Verdict::WrongAnswer).or(Self::of(Verdict::WrongFormat));
    pub const SLOW: Self = Self::of(Verdict::TimeLimit).or(Self::of(Verdict::Idleness));
    pub const MEMORY: Self = Self::of(Verdict::MemoryLimit);
    pub const OUTPUT: Self = Self::of(Verdict::OutputLimit);
    /// The Kattis format has no verdict for memory: the program is left to crash.
    pub const CRASH: Self = Self::of(Verdict::RuntimeError).or(Self::MEMORY);

    const fn of(verdict: Verdict) -> Self {
        Self(2 << verdict as u8)
    }

    pub const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// `None` is a pass.
    pub fn has(self, verdict: Option<Verdict>) -> bool {
        self.0 & verdict.map_or(Self::PASS, Self::of).0 != 0
    }
}

/// What a run does to be in the set, as in `pass or get time limit`.
impl fmt::Display for Verdicts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::FAILURE {
            return f.write_str("fail");
        }
        let has_crash = self.has(Some(Verdict::RuntimeError));
        let shown = [Verdict::WrongAnswer, Verdict::TimeLimit, Verdict::RuntimeError]
            .into_iter()
            .chain((!has_crash).then_some(Verdict::MemoryLimit));
        let names = Vec::from_iter(shown.filter(|&it| self.has(Some(it))).map(|it| it.name()));
        let pass = self.has(None).then(|| "pass".to_owned());
        let get = (!names.is_empty()).then(|| format!("get {}", names.join(" or ")));
        f.write_str(&Vec::from_iter(pass.into_iter().chain(get)).join(" or "))
    }
}
