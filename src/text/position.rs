//! Lines and columns.

use memchr::memrchr2;

use crate::cpu::Cpu;

/// A distance in text: line ends passed, then characters. From the start of a file, a place in it.
///
/// LF, CRLF and CR each end one line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Position {
    lines: u64,
    characters: u64,
}

impl Position {
    /// The distance across `text`, which does not start in the middle of a CRLF.
    pub fn across(cpu: Cpu, text: &[u8]) -> Self {
        let ends_line = |byte, next| (byte == b'\n') | ((byte == b'\r') & (next != b'\n'));
        let before_last = count_pairs(cpu, text, ends_line);
        let last = text.last().is_some_and(|&byte| ends_line(byte, 0));
        let last_line = last_line(text);
        // Every UTF-8 character has one byte that is not 10xxxxxx.
        let characters = count(last_line, last_line, |byte, _| byte as i8 >= -0x40);
        Self { lines: before_last + u64::from(last), characters }
    }

    /// As [`across`](Self::across), for ASCII whose line ends are counted already.
    pub fn across_ascii(lines: u64, text: &[u8]) -> Self {
        Self { lines, characters: if lines == 0 { text } else { last_line(text) }.len() as u64 }
    }

    /// The place `distance` further on.
    pub fn then(self, distance: Self) -> Self {
        let start = if distance.lines == 0 { self.characters } else { 0 };
        Self { lines: self.lines + distance.lines, characters: start + distance.characters }
    }

    /// The line, from 1.
    pub fn line(self) -> u64 {
        self.lines + 1
    }

    /// The column in characters, from 1.
    pub fn column(self) -> u64 {
        self.characters + 1
    }
}

fn last_line(text: &[u8]) -> &[u8] {
    &text[memrchr2(b'\n', b'\r', text).map_or(0, |end| end + 1)..]
}

/// How many bytes of `text` pass `test` together with the next one.
#[inline(always)]
pub fn count_pairs(cpu: Cpu, text: &[u8], test: impl Fn(u8, u8) -> bool) -> u64 {
    cpu.vectorize(
        #[inline(always)]
        || count(text, text.get(1..).unwrap_or_default(), test),
    )
}

/// Counts the pairs that pass `test`, in byte-wide lanes that are summed before they overflow.
#[inline(always)]
fn count(left: &[u8], right: &[u8], test: impl Fn(u8, u8) -> bool) -> u64 {
    const LANES: usize = 64;
    let len = left.len().min(right.len());
    let (left, left_tail) = left[..len].as_chunks::<LANES>();
    let (right, right_tail) = right[..len].as_chunks::<LANES>();
    let mut total = left_tail.iter().zip(right_tail).filter(|&(&a, &b)| test(a, b)).count() as u64;
    for (left, right) in left.chunks(255).zip(right.chunks(255)) {
        let mut counts = [0u8; LANES];
        for (left, right) in left.iter().zip(right) {
            for lane in 0..LANES {
                counts[lane] += u8::from(test(left[lane], right[lane]));
            }
        }
        total += counts.iter().map(|&count| u64::from(count)).sum::<u64>();
    }
    total
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn agrees_with_splitting_into_lines(piece in "[\r\n 1é\u{3000}]{0,200}", copies in 1..300usize) {
            let text = piece.repeat(copies);
            let unix = text.replace("\r\n", "\n").replace('\r', "\n");
            let lines: Vec<&str> = unix.split('\n').collect();
            let expected = (lines.len() as u64, lines[lines.len() - 1].chars().count() as u64 + 1);
            for cpu in Cpu::available() {
                let end = Position::across(cpu, text.as_bytes());
                prop_assert_eq!((end.line(), end.column()), expected);
            }
        }
    }
}
