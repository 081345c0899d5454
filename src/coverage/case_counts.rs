//! The extremes, outcomes and sizes of legal cases.

use super::{Reached, SizeBand};
use crate::cpu::Cpu;
use crate::pipeline::Cases;
use crate::task::{ArgumentRanges, Bounds};
use crate::text::{column_extremes, digits};

/// The least and the greatest value seen.
#[derive(Clone, Copy, Debug)]
struct Span {
    least: u64,
    greatest: u64,
}

impl Span {
    const EMPTY: Self = Self { least: u64::MAX, greatest: 0 };

    #[inline(always)]
    fn of(values: impl IntoIterator<Item = u64>) -> Self {
        values
            .into_iter()
            .fold(Self::EMPTY, |span, value| span.join(Self { least: value, greatest: value }))
    }

    #[inline(always)]
    fn join(self, other: Self) -> Self {
        Self { least: self.least.min(other.least), greatest: self.greatest.max(other.greatest) }
    }

    fn is_within(self, bounds: Bounds) -> bool {
        bounds.min <= self.least && self.greatest <= bounds.max
    }
}

/// What one chunk's cases have.
#[derive(Clone, Debug)]
pub struct CaseCounts {
    lengths: Span,
    values: Vec<Span>,
    pub outcomes: Outcomes,
}

#[derive(Clone, Debug, Default)]
pub struct Outcomes {
    pub cases: u64,
    pub losses: u64,
    /// By the digits of a case's size: its first field, or the largest item of its list.
    sizes: [u64; 21],
}

impl CaseCounts {
    /// The counts of those among `cases` that are legal.
    pub fn of_legal(cpu: Cpu, ranges: &ArgumentRanges, cases: &Cases<'_>, answers: &[u64]) -> Self {
        let all = cpu.vectorize(
            #[inline(always)]
            || match cases.width().filter(|_| !answers.is_empty()) {
                Some(1) => Self::of_fields::<1>(cpu, cases.numbers().as_chunks().0, answers),
                Some(2) => Self::of_fields::<2>(cpu, cases.numbers().as_chunks().0, answers),
                _ => Self::of(ranges, cases.clone().zip(answers)),
            },
        );
        let is_legal =
            ranges.length.as_ref().is_none_or(|length| all.lengths.is_within(length.bounds))
                && all
                    .values
                    .iter()
                    .zip(&ranges.values)
                    .all(|(span, range)| span.is_within(range.bounds));
        if is_legal {
            return all;
        }
        Self::of(ranges, cases.clone().zip(answers).filter(|(case, _)| ranges.admits(case)))
    }

    /// As [`of`](Self::of), in vector loops: sizes are counted against each power of ten in turn.
    #[inline(always)]
    fn of_fields<const WIDTH: usize>(cpu: Cpu, cases: &[[u64; WIDTH]], answers: &[u64]) -> Self {
        let (mut values, mut sizes) = (Vec::new(), [0; 21]);
        column_extremes(cpu, cases.as_flattened(), WIDTH, |_, [least, greatest]| {
            values.push(Span { least: least as u64, greatest: greatest as u64 })
        });
        let [fewest, most] = [values[0].least, values[0].greatest].map(digits::count);
        // A slice of cases stays in the first-level cache.
        for cases in cases.chunks(1024) {
            let mut left = cases.len();
            for digits in (fewest..=most).rev() {
                let power = if digits == fewest { 0 } else { 10i64.pow(digits as u32 - 1) };
                let shorter = cases.iter().filter(|case| case[0].cast_signed() < power).count();
                sizes[digits] += (std::mem::replace(&mut left, shorter) - shorter) as u64;
                if left == 0 {
                    break;
                }
            }
        }
        let losses = answers.iter().filter(|&&answer| answer == 0).count() as u64;
        let outcomes = Outcomes { cases: cases.len() as u64, losses, sizes };
        Self { lengths: Span::of([WIDTH as u64]), values, outcomes }
    }

    #[inline(always)]
    fn of<'a>(
        ranges: &ArgumentRanges,
        cases: impl Iterator<Item = (&'a [u64], &'a u64)> + Clone,
    ) -> Self {
        let (mut values, mut sizes) = (vec![Span::EMPTY; ranges.values.len()], [0; 21]);
        let (mut first, mut lengths) = (Span::EMPTY, Span::EMPTY);
        let (mut count, mut losses) = (0, 0);
        let is_list = ranges.is_list;
        for (case, &answer) in cases.clone() {
            let span = if is_list { Span::of(case.iter().copied()) } else { Span::of([case[0]]) };
            (first, lengths) = (first.join(span), lengths.join(Span::of([case.len() as u64])));
            (count, losses) = (count + 1, losses + u64::from(answer == 0));
            sizes[digits::count(span.greatest)] += 1;
        }
        for (index, span) in values.iter_mut().enumerate() {
            *span = if index == 0 {
                first
            } else {
                Span::of(cases.clone().map(|(case, _)| case[index]))
            };
        }
        Self { lengths, values, outcomes: Outcomes { cases: count, losses, sizes } }
    }

    /// Adds these cases to what the data has `seen`.
    pub fn add_to(&self, ranges: &ArgumentRanges, seen: &mut Reached) {
        let lengths = ranges.length.iter().zip([&self.lengths]);
        for (range, span) in ranges.values.iter().zip(&self.values).chain(lengths) {
            if let Some(slot) = range.slot.filter(|_| self.outcomes.cases > 0) {
                [span.least, span.greatest]
                    .into_iter()
                    .for_each(|end| seen.include(slot, end.into()));
            }
        }
    }
}

impl Outcomes {
    pub fn add(&mut self, other: &Self) {
        self.sizes.iter_mut().zip(other.sizes).for_each(|(cases, more)| *cases += more);
        self.cases += other.cases;
        self.losses += other.losses;
    }

    pub fn size_bands(&self, ranges: &ArgumentRanges) -> Vec<SizeBand> {
        let bounds = ranges.value(0);
        let band = |digits: usize| SizeBand {
            from: bounds.clamp(10u64.pow(digits as u32 - 1)),
            to: bounds.clamp(10u64.pow(digits as u32) - 1),
            cases: self.sizes[digits],
        };
        (digits::count(bounds.min)..=digits::count(bounds.max)).map(band).collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::builtin::{ALL, built_in};
    use crate::grammar::compile::Additions;
    use crate::testing::{any_size, seeded};

    proptest! {
        #![proptest_config(seeded(100))]

        #[test]
        fn vector_loops_agree_with_a_case_at_a_time(
            rows in prop::collection::vec((prop::array::uniform2(any_size(59)), 0..3u64), 1..2_100),
        ) {
            let (cases, answers): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
            let task = built_in(ALL[0], ALL[0].name, Additions::default()).unwrap();
            let ranges = task.solvable().unwrap().ranges();
            let plain = CaseCounts::of(&ranges, cases.iter().map(|case| &case[..]).zip(&answers));
            for cpu in Cpu::available() {
                let fast = CaseCounts::of_fields(cpu, &cases, &answers);
                prop_assert_eq!(format!("{fast:?}"), format!("{plain:?}"));
            }
        }
    }
}
