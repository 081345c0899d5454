//! Answers to output lines.
//!
//! A line is a few overlapping stores of fixed size: the label, which changes only in its last
//! three digits for a thousand cases, and then the answer, spelled beforehand in vector lanes.

use crate::cpu::{Cpu, prefetch_output};
use crate::grammar::output::{Blank, Output};
use crate::text::Buffer;
use crate::text::digits::{self, Spellings};
use crate::text::kernels::Word;

/// The cases that share all but the last three digits of their label.
const GROUP: usize = 1000;
/// The bytes of one store.
const STORE: usize = 16;
/// A label that is shorter than this, with a line end, is written by stores of fixed size.
const LABEL: usize = 64;
/// The lines that are written in one turn, with one bounds check.
const BUNCH: usize = 8;
/// More bytes than writing a bunch touches.
const BUNCH_ROOM: usize = (BUNCH + 1) * (LABEL + 2 * STORE);

/// How answers are written.
#[derive(Debug)]
pub struct Style {
    /// The label's text before, between and after its case numbers, with the space that follows.
    label: Vec<String>,
    blank: Blank,
    words: Vec<String>,
    /// Each three last digits of a case number, and the five bytes after them.
    label_ends: Vec<[u8; 8]>,
}

impl Style {
    /// A number below the count of `words` is written as that word.
    pub fn new(output: &Output, words: &[String]) -> Self {
        let label = output.label.as_ref().map_or(String::new(), |label| format!("{label} "));
        let label: Vec<String> = label.split("{}").map(String::from).collect();
        let mut end = [0; 8];
        end[3..].iter_mut().zip(label[label.len() - 1].bytes()).for_each(|(to, byte)| *to = byte);
        let with_digits = |number: usize| {
            end[..3].copy_from_slice(&[100, 10, 1].map(|place| b'0' + (number / place % 10) as u8));
            end
        };
        let label_ends = (0..GROUP).map(with_digits).collect();
        Self { label, blank: output.blank, words: words.to_vec(), label_ends }
    }

    /// Appends a line for each number. The first is for the case numbered `first_case`.
    pub fn render(&self, cpu: Cpu, first_case: u64, numbers: &[u64], out: &mut Buffer<u8>) {
        let (mut case, mut rest, mut spellings) = (first_case, numbers, None);
        while !rest.is_empty() {
            let answers;
            (answers, rest) = rest.split_at(rest.len().min(GROUP - (case % GROUP as u64) as usize));
            let group = Group { cpu, style: self, first_case: case, answers };
            let done = group.render(&mut spellings, out).unwrap_or(0);
            for (&number, case) in answers[done..].iter().zip(case + done as u64..) {
                self.write_line(case, out, |out| self.write_number(number, out));
            }
            case += answers.len() as u64;
        }
    }

    /// The line ends that so many cases take, from the one numbered `first_case` on.
    pub fn line_ends(&self, first_case: u64, cases: u64) -> u64 {
        match self.blank {
            Blank::Nowhere => cases,
            Blank::Between => (2 * cases).saturating_sub(u64::from(first_case == 1)),
            Blank::After => 2 * cases,
        }
    }

    /// Appends one case's line, whose answer `write` appends.
    pub fn write_line(&self, case: u64, out: &mut Buffer<u8>, write: impl FnOnce(&mut Buffer<u8>)) {
        self.write_label(case, out);
        write(out);
        out.extend(self.line_end());
    }

    /// Appends a number, or the word that it stands for.
    pub fn write_number(&self, number: u64, out: &mut Buffer<u8>) {
        match usize::try_from(number).ok().and_then(|index| self.words.get(index)) {
            Some(word) => out.extend(word.as_bytes()),
            None => digits::append(number, out),
        }
    }

    /// Appends all that comes before an answer.
    fn write_label(&self, case: u64, out: &mut Buffer<u8>) {
        if self.blank == Blank::Between && case > 1 {
            out.extend(b"\n");
        }
        for (index, text) in self.label.iter().enumerate() {
            if index > 0 {
                digits::append(case, out);
            }
            out.extend(text.as_bytes());
        }
    }

    fn line_end(&self) -> &'static [u8] {
        if self.blank == Blank::After { b"\n\n" } else { b"\n" }
    }
}

/// Answers whose labels differ only in their last three digits.
#[derive(Clone, Copy)]
struct Group<'a> {
    cpu: Cpu,
    style: &'a Style,
    first_case: u64,
    answers: &'a [u64],
}

/// The label of a group's first case.
struct Label {
    bytes: [u8; LABEL],
    len: usize,
    /// Where the last three digits of its number start, if it has one.
    end_at: Option<usize>,
}

impl Label {
    /// The text from one answer to the next.
    fn after(&self, line_end: &[u8]) -> [u8; LABEL] {
        let mut gap = [0; LABEL];
        let (end, label) = gap.split_at_mut(line_end.len());
        end.copy_from_slice(line_end);
        label.copy_from_slice(&self.bytes[..label.len()]);
        gap
    }
}

impl Group<'_> {
    /// Renders the whole bunches, if the label is short and the answers are all short words or
    /// short numbers. Returns how many lines that makes.
    fn render(&self, spellings: &mut Option<Spellings>, out: &mut Buffer<u8>) -> Option<usize> {
        let answers = self.answers.as_chunks::<BUNCH>().0.as_flattened();
        if self.first_case < GROUP as u64 || answers.is_empty() {
            return None;
        }
        let (group, label) = (Self { answers, ..*self }, self.label(out)?);
        let room = out.room(answers.len() * (LABEL + STORE) + BUNCH_ROOM);
        room[..LABEL].copy_from_slice(&label.bytes);
        let len = match &self.style.words[..] {
            [] => group.write_numbers(&label, "0", spellings, room),
            [word] => group.write_numbers(&label, word, spellings, room),
            [no, yes] => group.write_words(&label, [no, yes], room),
            _ => None,
        }?;
        out.advance(len);
        Some(answers.len())
    }

    /// `scratch` is left as it was.
    fn label(&self, scratch: &mut Buffer<u8>) -> Option<Label> {
        let start = scratch.len();
        self.style.write_label(self.first_case, scratch);
        let (mut bytes, len) = ([0; LABEL], scratch.len() - start);
        bytes.iter_mut().zip(&scratch[start..]).for_each(|(to, &byte)| *to = byte);
        scratch.truncate(start);
        let end_at = match &self.style.label[..] {
            [_] => None,
            [_, after] => Some(len - after.len() - 3),
            _ => return None,
        };
        (len + self.style.line_end().len() < LABEL).then_some(Label { bytes, len, end_at })
    }

    /// Like the other writers, it finds the first label in `room`, and returns the length of the lines.
    fn write_numbers(
        &self,
        label: &Label,
        zero: &str,
        spellings: &mut Option<Spellings>,
        room: &mut [u8],
    ) -> Option<usize> {
        let (zero, end) = (Word::new(zero)?, self.style.line_end());
        #[cfg(target_arch = "x86_64")]
        if let (Cpu::Avx512(avx512), Some(start)) = (self.cpu, label.end_at)
            && end.len() + start <= STORE
            && label.len - start <= 8
        {
            use crate::text::kernels::{Rows, write_rows};
            // A row runs from the end of one label to the start of the next.
            let mut tail = label.after(end);
            tail[end.len() + start..].fill(0);
            let (heads, numbers) = (self.label_ends(), self.answers.as_chunks().0);
            let rows = Rows { heads, numbers, zero: zero.text, tail: *tail.first_chunk()? };
            return write_rows(avx512, &rows, &mut room[start..]);
        }
        let spellings = spellings.get_or_insert_with(|| Spellings::EMPTY);
        spellings.spell(self.cpu, self.answers, zero).then(|| {
            let bunches = spellings
                .texts
                .as_chunks::<BUNCH>()
                .0
                .iter()
                .zip(spellings.lens.as_chunks::<BUNCH>().0);
            self.write_lines(label, end, bunches, room, |(texts, lens), index, room| {
                room[..8].copy_from_slice(&texts[index].to_le_bytes());
                lens[index] as usize
            })
        })
    }

    fn write_words(&self, label: &Label, words: [&String; 2], room: &mut [u8]) -> Option<usize> {
        let lens = words.map(|word| word.len() + self.style.line_end().len());
        let bits = self.cpu.vectorize(
            #[inline(always)]
            || self.answers.iter().fold(0, |bits, answer| bits | answer),
        );
        if bits > 1 || lens.iter().any(|&len| len >= STORE) {
            return None;
        }
        let lines = words.map(|word| {
            let mut line = [b'\n'; STORE];
            line[..word.len()].copy_from_slice(word.as_bytes());
            line
        });
        if label.len == 0 {
            return Some(self.cpu.vectorize(
                #[inline(always)]
                || write_bare_words(self.answers, lines, lens, room),
            ));
        }
        let bunches = self.answers.as_chunks::<BUNCH>().0.iter();
        Some(self.write_lines(label, b"", bunches, room, |answers, index, room| {
            let answer = answers[index] as usize % 2;
            *room = lines[answer];
            lens[answer]
        }))
    }

    fn label_ends(&self) -> &[[[u8; 8]; BUNCH]] {
        let first = (self.first_case % GROUP as u64) as usize;
        self.style.label_ends[first..][..self.answers.len()].as_chunks().0
    }

    /// `write` stores an answer of a bunch and returns its length, below a [`STORE`]. `end` follows it.
    fn write_lines<T: Copy>(
        &self,
        label: &Label,
        end: &[u8],
        bunches: impl Iterator<Item = T>,
        room: &mut [u8],
        write: impl Fn(T, usize, &mut [u8; STORE]) -> usize,
    ) -> usize {
        let gap = end.len() + label.len;
        match label.end_at {
            None if gap <= STORE => {
                self.store_lines::<STORE, false, T>(label, end, bunches, room, write)
            }
            None => self.store_lines::<LABEL, false, T>(label, end, bunches, room, write),
            Some(at) if gap <= STORE || end.len() + at <= STORE && label.len <= at + 8 => {
                self.store_lines::<STORE, true, T>(label, end, bunches, room, write)
            }
            Some(_) => self.store_lines::<LABEL, true, T>(label, end, bunches, room, write),
        }
    }

    /// After each answer, stores `GAP` bytes of line end and label. If `IS_NUMBERED`, the label's own
    /// end then goes over them.
    #[inline(never)]
    fn store_lines<const GAP: usize, const IS_NUMBERED: bool, T: Copy>(
        &self,
        label: &Label,
        end: &[u8],
        bunches: impl Iterator<Item = T>,
        room: &mut [u8],
        write: impl Fn(T, usize, &mut [u8; STORE]) -> usize,
    ) -> usize {
        let gap = label.after(end);
        // The remainders change nothing, but they show the compiler that a bunch stays in its room.
        let (gap_len, end_at) =
            ((end.len() + label.len) % LABEL, label.end_at.unwrap_or(0) % LABEL);
        let (label_len, mut written) = (label.len % LABEL, 0);
        for (bunch, label_ends) in bunches.zip(self.label_ends()) {
            let room: &mut [u8; BUNCH_ROOM] =
                room[written..].first_chunk_mut().expect("there is room");
            prefetch_output(room, 3);
            let mut at = 0;
            for (index, label_end) in label_ends.iter().enumerate() {
                if IS_NUMBERED {
                    room[end_at..][at..][..label_end.len()].copy_from_slice(label_end);
                }
                let answer = &mut room[label_len..][at..];
                let len = write(bunch, index, answer.first_chunk_mut().expect("it fits")) % STORE;
                answer[len..][..GAP].copy_from_slice(&gap[..GAP]);
                at += len + gap_len;
            }
            written += at;
        }
        written
    }
}

/// Writes one of two `lines` for each answer, four to a store. Returns their length.
#[inline(always)]
fn write_bare_words(
    answers: &[u64],
    lines: [[u8; STORE]; 2],
    lens: [usize; 2],
    room: &mut [u8],
) -> usize {
    let mut fours = [([0; 4 * STORE], 0); 16];
    for (bits, (text, len)) in fours.iter_mut().enumerate() {
        for answer in [0, 1, 2, 3].map(|place| bits >> place & 1) {
            text[*len..][..STORE].copy_from_slice(&lines[answer]);
            *len += lens[answer];
        }
    }
    answers.as_chunks::<BUNCH>().0.iter().fold(0, |at, bunch| {
        let bits = (0..BUNCH).fold(0, |bits, place| bits | bunch[place] << place) as usize;
        let room: &mut [u8; 8 * STORE] = room[at..].first_chunk_mut().expect("there is room");
        prefetch_output(room, 2);
        let ((first, first_len), (second, len)) = (&fours[bits % 16], &fours[bits / 16 % 16]);
        room[..4 * STORE].copy_from_slice(first);
        room[first_len % (4 * STORE)..][..4 * STORE].copy_from_slice(second);
        at + first_len + len
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{any_size, seeded};

    const WORDS: [&[&str]; 10] = [
        &[],
        &["lose"],
        &["0 ways"],
        &["impossible"],
        &[""],
        &["No", "Yes"],
        &["thirteen char", "fourteen chars"],
        &["8 digits"],
        &["fifteen letters", "sixteen letters!"],
        &["a", "b", "c"],
    ];

    proptest! {
        #![proptest_config(seeded(2_000))]

        #[test]
        fn every_path_agrees_with_format(
            words in prop::sample::select(WORDS.to_vec()),
            label in prop::option::of(prop_oneof![
                3 => Just("Case {}:".to_owned()),
                3 => "[a-z #]{0,14}\\{\\}[:.=é]{0,7}",
                1 => "([a-z ]{0,30}(\\{\\})?){1,3}",
            ]),
            blank in prop::sample::select(vec![Blank::Nowhere, Blank::Between, Blank::After]),
            first_case in prop_oneof![any_size(63), (3..19u32).prop_map(|digits| 10u64.pow(digits) - 9)],
            answers in prop::sample::select(vec![1, 1, 2, 10, 13, 14, 26, 27, 33, 64]).prop_flat_map(|bits| {
                prop::collection::vec(prop_oneof![Just(0), any_size(bits)], 0..1_200)
            }),
        ) {
            let words: Vec<String> = words.iter().map(|&word| word.to_owned()).collect();
            let style = Style::new(&Output { label: label.clone(), blank, ..Output::default() }, &words);
            let line = |(&answer, case): (&u64, u64)| {
                let label = label.as_ref().map_or(String::new(), |label| label.replace("{}", &case.to_string()) + " ");
                let text = words.get(answer as usize).cloned().unwrap_or(answer.to_string());
                let empty = |is_there| if is_there { "\n" } else { "" };
                format!("{}{label}{text}\n{}", empty(blank == Blank::Between && case > 1), empty(blank == Blank::After))
            };
            let expected: String = answers.iter().zip(first_case..).map(line).collect();
            let line_ends = style.line_ends(first_case, answers.len() as u64);
            prop_assert_eq!(line_ends, expected.matches('\n').count() as u64);
            for cpu in Cpu::available() {
                let mut out = Buffer::default();
                style.render(cpu, first_case, &answers, &mut out);
                prop_assert_eq!(str::from_utf8(&out).unwrap(), &expected);
            }
        }
    }
}
