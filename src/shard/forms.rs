//! The forms of an output's lines: what they look like apart from their numbers.

use std::collections::HashSet;
use std::hash::{BuildHasher, Hasher};
use std::io::{self, BufRead, BufReader, Read};

use foldhash::fast::FixedState;

use crate::compare::Label;

/// An output with more forms than this is free text, in which no line stands out.
const MOST_FORMS: usize = 256;
/// A line's form is that of its start, and lists of more numbers than this are all alike.
const LINE_START: usize = 128;
const LONGEST_LIST: usize = 3;

#[derive(Debug, Default)]
pub struct Forms {
    hashes: HashSet<u64, FixedState>,
    has_number: bool,
    /// How many lines each case has, unless they are no multiple of the cases.
    lines_per_case: Option<u64>,
}

impl Forms {
    /// A label is no part of its line's form.
    pub fn of(output: impl Read, label: Option<&Label>, cases: u64) -> io::Result<Self> {
        let (mut output, mut forms, mut line) =
            (BufReader::with_capacity(1 << 16, output), Self::default(), Vec::new());
        let mut lines = 0u64;
        while output.by_ref().take(LINE_START as u64).read_until(b'\n', &mut line)? > 0 {
            if !line.ends_with(b"\n") {
                output.skip_until(b'\n')?;
            }
            if !forms.is_full() {
                forms.add(label.and_then(|it| it.split(&line)).map_or(&line, |it| it.1));
            }
            lines += 1;
            line.clear();
        }
        forms.lines_per_case = lines.is_multiple_of(cases).then(|| lines / cases.max(1));
        Ok(forms)
    }

    fn add(&mut self, line: &[u8]) {
        let (mut hasher, mut numbers, mut is_in_number) =
            (FixedState::default().build_hasher(), 0, false);
        for &byte in line {
            let was_in_number = std::mem::replace(&mut is_in_number, byte.is_ascii_digit());
            match byte {
                b'0'..=b'9' if !was_in_number && numbers < LONGEST_LIST => {
                    (numbers, self.has_number) = (numbers + 1, true);
                    hasher.write_u8(b'0');
                }
                b'0'..=b'9' | b'-' | b'.' | ..=b' ' => {}
                _ => {
                    numbers = 0;
                    hasher.write_u8(byte);
                }
            }
        }
        self.hashes.insert(hasher.finish());
    }

    fn is_full(&self) -> bool {
        self.hashes.len() >= MOST_FORMS
    }

    /// Whether `output` stands out from these: by its number of lines or, if it has a number, by a line.
    pub fn lacks(&self, output: &Self) -> bool {
        (self.lines_per_case.is_some() && self.lines_per_case != output.lines_per_case)
            || (output.has_number && !self.is_full() && !output.hashes.is_subset(&self.hashes))
    }

    pub fn extend(&mut self, more: Self) {
        self.lines_per_case =
            self.lines_per_case.filter(|_| self.lines_per_case == more.lines_per_case);
        if !self.is_full() {
            self.hashes.extend(more.hashes);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_stands_out_by_anything_but_the_values_of_its_numbers() {
        let forms = |text: &str| {
            Forms::of(
                text.as_bytes(),
                None,
                text.lines().filter(|it| !it.is_empty()).count() as u64,
            )
            .unwrap()
        };
        let known = forms("5\nno answer\n1 2 3 4\n");
        for (output, is_new) in [
            ("-17\r\n9 8 7 6 5 4\n", false),
            ("YES\n", false),
            ("YES\n\nYES\n", true),
            ("-1 (90)\n", true),
            ("-1 90\n", true),
            ("no answer 7\n", true),
            ("none\n7\n", true),
        ] {
            assert_eq!(known.lacks(&forms(output)), is_new, "{output}");
        }
    }
}
