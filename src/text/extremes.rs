//! The least and the greatest number of each column in some rows.

use crate::cpu::Cpu;

/// Fewer numbers than this do not pay for a vector loop.
const FEW: usize = 24;

/// Gives `take` each column's index and extremes, as signed numbers. There must be a row.
#[inline(always)]
pub fn column_extremes(
    cpu: Cpu,
    numbers: &[u64],
    width: usize,
    mut take: impl FnMut(usize, [i64; 2]),
) {
    let numbers: &[i64] = bytemuck::cast_slice(numbers);
    let mut take_all =
        |all: &[[i64; 2]]| all.iter().enumerate().for_each(|(at, &ends)| take(at, ends));
    match if numbers.len() < FEW { 0 } else { width } {
        1 => take_all(&of_rows::<1>(cpu, numbers)),
        2 => take_all(&of_rows::<2>(cpu, numbers)),
        3 => take_all(&of_rows::<3>(cpu, numbers)),
        _ => (0..width).for_each(|at| {
            take(at, numbers.chunks_exact(width).fold(NONE, |ends, row| widen(ends, row[at])))
        }),
    }
}

const NONE: [i64; 2] = [i64::MAX, i64::MIN];

#[inline(always)]
fn widen([least, greatest]: [i64; 2], number: i64) -> [i64; 2] {
    [least.min(number), greatest.max(number)]
}

fn of_rows<const WIDTH: usize>(cpu: Cpu, numbers: &[i64]) -> [[i64; 2]; WIDTH] {
    cpu.vectorize(
        #[inline(always)]
        || {
            let mut all = [NONE; WIDTH];
            for row in numbers.as_chunks::<WIDTH>().0 {
                all.iter_mut().zip(row).for_each(|(ends, &number)| *ends = widen(*ends, number));
            }
            all
        },
    )
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded(500))]

        #[test]
        fn every_path_agrees_with_stepping(mut numbers in prop::collection::vec(any::<i64>(), 14..90), width in 1..6usize) {
            numbers.truncate(numbers.len() / width * width);
            let column = |at: usize| numbers[at..].iter().step_by(width).copied();
            let expected = Vec::from_iter((0..width).map(|at| (at, [column(at).min().unwrap(), column(at).max().unwrap()])));
            for cpu in Cpu::available() {
                let mut found = Vec::new();
                column_extremes(cpu, bytemuck::cast_slice(&numbers), width, |at, ends| found.push((at, ends)));
                prop_assert_eq!(&found, &expected);
            }
        }
    }
}
