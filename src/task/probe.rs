//! Questions asked of every case in judge data: is it of this class, does it expose this mistake?

use crate::cpu::Cpu;
use crate::pipeline::Cases;

/// The "answer" of a model that would crash, hang or read garbage.
pub const CRASH: u64 = u64::MAX;

/// A case with its right answer and its past. The first case of a file counts as its own past.
#[derive(Clone, Copy, Debug)]
pub struct Seen<'a> {
    /// From 1.
    pub number: u64,
    pub case: &'a [u64],
    pub answer: u64,
    pub previous: &'a [u64],
    pub previous_answer: u64,
}

/// Consecutive cases with their right answers. The first serves only as the past of the second.
#[derive(Clone, Debug)]
pub struct Consecutive<'a> {
    pub first_number: u64,
    pub cases: Cases<'a>,
    pub answers: &'a [u64],
}

impl<'a> Consecutive<'a> {
    #[inline(always)]
    pub fn seen(&self) -> impl Iterator<Item = Seen<'a>> + use<'a> {
        let mut later = self.cases.clone();
        let first = later.next().unwrap_or_default();
        let pairs =
            later.scan(first, |previous, case| Some([std::mem::replace(previous, case), case]));
        with_answers(pairs, self.first_number, self.answers)
    }

    /// As [`seen`](Self::seen) for cases of `WIDTH` fields, in a form that vectorises.
    #[inline(always)]
    fn seen_fields<const WIDTH: usize>(&self) -> impl Iterator<Item = Seen<'a>> + use<'a, WIDTH> {
        let cases = self.cases.numbers().as_chunks::<WIDTH>().0;
        let pairs = cases.iter().zip(cases.get(1..).unwrap_or_default());
        with_answers(pairs.map(|(a, b)| [&a[..], &b[..]]), self.first_number, self.answers)
    }
}

#[inline(always)]
fn with_answers<'a>(
    pairs: impl Iterator<Item = [&'a [u64]; 2]>,
    first_number: u64,
    answers: &'a [u64],
) -> impl Iterator<Item = Seen<'a>> {
    let answers = answers.iter().zip(answers.get(1..).unwrap_or_default());
    pairs.zip(answers).enumerate().map(
        move |(index, ([previous, case], (&previous_answer, &answer)))| Seen {
            number: first_number + 1 + index as u64,
            case,
            answer,
            previous,
            previous_answer,
        },
    )
}

/// What it takes, beyond being flagged, for a case to count.
#[derive(Clone, Copy, Debug)]
pub enum Trial {
    /// Nothing more.
    Flagged,
    /// This slow model gives another answer than the right one.
    Answers(fn(&Seen<'_>) -> u64),
    /// The steps that this model takes, summed over a file, pass [`Trial::STEP_LIMIT`].
    Steps(fn(&[u64]) -> u64),
}

impl Trial {
    /// About what a judge runs in a second.
    pub const STEP_LIMIT: u64 = 1_000_000_000;
}

type Flag = dyn Fn(&Seen<'_>) -> bool + Sync;
type AnyFlagged = dyn Fn(Cpu, &Consecutive<'_>) -> bool + Sync;

/// A class of edge case, or a model of a wrong solution.
pub struct Probe {
    pub name: &'static str,
    pub about: &'static str,
    pub trial: Trial,
    /// The quick test. It must not panic on values outside the problem's limits.
    pub flags: Box<Flag>,
    /// Whether it flags any of many cases: the same test, inlined into a loop without branches.
    pub flags_any: Box<AnyFlagged>,
}

impl Probe {
    /// A probe that flags the cases that pass `test`.
    pub fn new(
        name: &'static str,
        about: &'static str,
        test: impl Fn(&Seen<'_>) -> bool + Copy + Sync + 'static,
    ) -> Self {
        let flags_any = move |cpu: Cpu, cases: &Consecutive<'_>| {
            let either = move |any, seen| any | test(&seen);
            cpu.vectorize(
                #[inline(always)]
                || match cases.cases.width() {
                    Some(1) => cases.seen_fields::<1>().fold(false, either),
                    Some(2) => cases.seen_fields::<2>().fold(false, either),
                    _ => cases.seen().fold(false, either),
                },
            )
        };
        Self {
            name,
            about,
            trial: Trial::Flagged,
            flags: Box::new(test),
            flags_any: Box::new(flags_any),
        }
    }

    /// A wrong solution that is quick enough to run on every case.
    pub fn model(
        name: &'static str,
        about: &'static str,
        model: impl Fn(&Seen<'_>) -> u64 + Copy + Sync + 'static,
    ) -> Self {
        Self::new(name, about, move |seen| model(seen) != seen.answer)
    }

    /// A solution that is right except that it breaks where `breaks` holds.
    pub fn crash(
        name: &'static str,
        about: &'static str,
        breaks: impl Fn(&Seen<'_>) -> bool + Copy + Sync + 'static,
    ) -> Self {
        Self::model(name, about, move |seen| if breaks(seen) { CRASH } else { seen.answer })
    }

    /// Makes the flagged cases only suspects, for `trial` to decide.
    pub fn tried_by(self, trial: Trial) -> Self {
        Self { trial, ..self }
    }
}
