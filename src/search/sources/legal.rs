//! Draws one legal file into memory, of a size that a judge might hold.

use std::io::{self, Write};

use crate::generate::{Amount, GenerateError, Generator};
use crate::grammar::{Ending, Grammar};
use crate::pipeline::{self, Options};

/// A file has fewer cases than its limits allow rather than more bytes than this.
const MOST_BYTES: u64 = 16 << 20;
/// The same where nothing limits the cases: a judge's data then has few large ones.
const FAIR_BYTES: u64 = 256 << 10;

/// Whether the description leaves the number of cases open.
pub fn has_open_count(grammar: &Grammar) -> bool {
    !matches!(grammar.ending, Ending::Single)
        && !grammar.slots[grammar.case_count()].range.is_bounded()
}

/// A legal file with about so many cases, or as many as its profile likes.
pub fn legal_file(generator: &Generator<'_>, cases: Option<u64>) -> Result<Vec<u8>, GenerateError> {
    let (counts, options) = (generator.counts(), &Options::alone());
    let most = if has_open_count(generator.grammar) { FAIR_BYTES } else { MOST_BYTES };
    let fewest = counts.clamp(1) as u64;
    let mut amount =
        cases.map_or(Amount::Legal, |it| Amount::Cases(counts.clamp(it.into()) as u64));
    loop {
        let mut file = generator.file(amount, options)?;
        let can_shrink = file.is_legal && file.cases > fewest;
        if !file.is_legal {
            file = generator.file(Amount::Legal, options)?;
        }
        let mut text =
            Capped { bytes: Vec::new(), most: if can_shrink { 2 * most } else { u64::MAX } };
        let fitting = match file.bytes().filter(|&bytes| can_shrink && bytes > most) {
            Some(bytes) => (u128::from(file.cases) * u128::from(most) / u128::from(bytes)) as u64,
            None => match file.write(options, &mut text) {
                Err(GenerateError::Pipeline(pipeline::Error::Write(_))) => file.cases / 4,
                written => return written.map(|()| text.bytes),
            },
        };
        amount = Amount::Cases(fitting.max(fewest));
    }
}

/// Text that refuses to grow past a size.
struct Capped {
    bytes: Vec<u8>,
    most: u64,
}

impl Write for Capped {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if (self.bytes.len() + bytes.len()) as u64 > self.most {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.bytes.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
