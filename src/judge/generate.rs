//! Input files from a profile and a seed.
//!
//! Cases come in blocks of a fixed size, each from its own random stream, so the bytes do not
//! depend on how many threads make them. Block sizes are part of the frozen output.

use std::io::Write;
use std::ops::ControlFlow::{Break, Continue};
use std::thread::Builder;

use crate::cpu::Cpu;
use crate::pipeline::{Cases, Error, Format, Options, Pool, Shape, ordered};
use crate::problems::kit::{Profile, Random, Spec};
use crate::text::Buffer;
use crate::text::digits::{self, COLUMN, Spellings};

/// A size up to this is met by measuring every case, and a larger one from their mean.
const SAMPLE_BYTES: u64 = 16 << 20;

/// All that decides a stream of cases.
#[derive(Clone, Copy, Debug)]
pub struct Recipe {
    pub spec: &'static Spec,
    pub profile: &'static Profile,
    pub seed: u64,
}

impl Recipe {
    fn block_cases(&self) -> u64 {
        match self.spec.format.shape {
            Shape::Fields(_) => 16_384,
            Shape::List(_) => 2_048,
        }
    }

    /// The first `count` cases of a block.
    pub fn draw<'a>(&self, block: u64, count: u64, numbers: &'a mut Vec<u64>) -> Cases<'a> {
        numbers.clear();
        (self.profile.draw)(&mut Random::new(self.seed, block), count as usize, numbers);
        Cases::new(self.spec.format.shape, numbers, count as usize)
    }

    /// The number of cases, at least 1, whose file comes nearest to `size` bytes.
    pub fn cases_for_size(&self, size: u64) -> u64 {
        let (mut numbers, mut cases, mut bytes) = (Vec::new(), 0, 0);
        while bytes < SAMPLE_BYTES {
            for case in self.draw(cases / self.block_cases(), self.block_cases(), &mut numbers) {
                let length = self.spec.limits.length.map(|_| case.len() as u64);
                let more =
                    length.iter().chain(case).map(|&n| digits::count(n) as u64 + 1).sum::<u64>();
                let frame =
                    if self.spec.format.is_counted { digits::count(cases) as u64 + 1 } else { 2 };
                if frame + bytes + more / 2 > size {
                    return cases.max(1);
                }
                (cases, bytes) = (cases + 1, bytes + more);
            }
        }
        (u128::from(size) * u128::from(cases) / u128::from(bytes)) as u64
    }

    /// Roughly how many bytes so many cases take.
    pub fn estimate_size(&self, cases: u64) -> u64 {
        const PROBE_BYTES: u64 = 1 << 16;
        cases.saturating_mul(PROBE_BYTES) / self.cases_for_size(PROBE_BYTES)
    }

    /// Writes a file of `cases` cases.
    pub fn write(&self, cases: u64, options: &Options, out: &mut dyn Write) -> Result<(), Error> {
        let (format, size, pool) = (&self.spec.format, self.block_cases(), Pool::default());
        let (head, tail) = frame(format, cases);
        out.write_all(head.as_bytes()).map_err(Error::Write)?;
        let work = |numbers: &mut Vec<u64>, block: u64, _: &ordered::Halt| {
            let mut text = pool.take();
            write_cases(self.draw(block, size.min(cases - block * size), numbers), &mut text);
            Some(text)
        };
        let failure = ordered::run(
            options.threads,
            |scope, feeder| {
                Builder::new()
                    .spawn_scoped(scope, move || feeder.feed(0..cases.div_ceil(size)))
                    .map(drop)
            },
            &work,
            |text| out.write_all(&text).map_or_else(Break, Continue),
        );
        let failure = failure.map_err(Error::Thread)?;
        failure.map_or_else(|| out.write_all(tail.as_bytes()), Err).map_err(Error::Write)
    }
}

/// What stands before the cases of a file, and what after.
pub fn frame(format: &Format, cases: u64) -> (String, &'static str) {
    if format.is_counted { (format!("{cases}\n"), "") } else { (String::new(), "0\n") }
}

/// Appends cases in the statement's layout.
pub fn write_cases(cases: Cases<'_>, out: &mut Buffer<u8>) {
    let numbers = cases.numbers();
    let mut separators = vec![b' '; numbers.len()];
    match cases.width() {
        Some(width) => separators.chunks_exact_mut(width).for_each(|line| line[width - 1] = b'\n'),
        None => {
            cases.fold(0, |at, case| {
                (separators[at], separators[at + case.len()]) = (b'\n', b'\n');
                at + 1 + case.len()
            });
        }
    }
    let mut spellings = Spellings::EMPTY;
    for (numbers, separators) in numbers.chunks(COLUMN).zip(separators.chunks(COLUMN)) {
        let (room, mut at) = (out.room(COLUMN * digits::ROOM), 0);
        if spellings.spell(Cpu::detect(), numbers, "0") {
            for ((text, &len), &separator) in
                spellings.texts.iter().zip(&spellings.lens).zip(separators)
            {
                let (slot, len) = (&mut room[at..at + 16], usize::from(len) % 16);
                slot[..8].copy_from_slice(&text.to_le_bytes());
                slot[len] = separator;
                at += len + 1;
            }
        } else {
            for (&number, &separator) in numbers.iter().zip(separators) {
                at += digits::write(number, &mut room[at..]) + 1;
                room[at - 1] = separator;
            }
        }
        out.advance(at);
    }
}
