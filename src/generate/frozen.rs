//! The built-in problems' own profiles. Their bytes, and so their block sizes, may never change.

use std::ops::Range;

use crate::cpu::Cpu;
use crate::grammar::{Ending, Grammar};
use crate::pipeline::Cases;
use crate::task::{FrozenProfile, Random};
use crate::text::Buffer;
use crate::text::digits;

/// A size up to this is met by measuring every case, and a larger one from their mean.
const SAMPLE_BYTES: u64 = 16 << 20;

#[derive(Clone, Copy, Debug)]
pub struct Frozen {
    pub profile: &'static FrozenProfile,
    /// The fields on a case's one line, unless it is a length and a line of so many.
    pub width: Option<usize>,
    pub seed: u64,
}

impl Frozen {
    pub fn block_cases(&self) -> u64 {
        if self.width.is_some() { 16_384 } else { 2_048 }
    }

    /// The first `count` cases of a block.
    fn draw<'a>(&self, block: u64, count: u64, numbers: &'a mut Vec<u64>) -> Cases<'a> {
        numbers.clear();
        (self.profile.draw)(&mut Random::new(self.seed, block), count as usize, numbers);
        Cases::new(self.width, numbers, count as usize)
    }

    /// The number of cases, at least 1, whose file comes nearest to `size` bytes.
    pub fn cases_for_size(&self, size: u64, grammar: &Grammar) -> u64 {
        let (mut numbers, mut cases, mut bytes) = (Vec::new(), 0, 0);
        let is_counted = matches!(grammar.ending, Ending::Counted(_));
        while bytes < SAMPLE_BYTES {
            for case in self.draw(cases / self.block_cases(), self.block_cases(), &mut numbers) {
                let length = self.width.is_none().then_some(case.len() as u64);
                let more =
                    length.iter().chain(case).map(|&n| digits::count(n) as u64 + 1).sum::<u64>();
                let frame = if is_counted { digits::count(cases) as u64 + 1 } else { 2 };
                if frame + bytes + more / 2 > size {
                    return cases.max(1);
                }
                (cases, bytes) = (cases + 1, bytes + more);
            }
        }
        (u128::from(size) * u128::from(cases) / u128::from(bytes)) as u64
    }

    /// Roughly how many bytes a case takes.
    pub fn case_bytes(&self) -> u64 {
        const SAMPLE: u64 = 256;
        let mut text = Buffer::default();
        self.write(0..SAMPLE, &mut Vec::new(), &mut text);
        (text.len() as u64 + SAMPLE / 2) / SAMPLE
    }

    /// Appends some cases from the start of a block.
    pub fn write(&self, cases: Range<u64>, numbers: &mut Vec<u64>, out: &mut Buffer<u8>) {
        write_cases(
            self.draw(cases.start / self.block_cases(), cases.end - cases.start, numbers),
            out,
        );
    }
}

fn write_cases(cases: Cases<'_>, out: &mut Buffer<u8>) {
    let numbers = cases.numbers();
    let separators = match cases.width() {
        Some(width) => (" ".repeat(width - 1) + "\n").repeat(numbers.len() / width).into_bytes(),
        None => {
            let mut separators = vec![b' '; numbers.len()];
            cases.fold(0, |at, case| {
                (separators[at], separators[at + case.len()]) = (b'\n', b'\n');
                at + 1 + case.len()
            });
            separators
        }
    };
    digits::append_all(Cpu::detect(), numbers, &separators, out);
}
