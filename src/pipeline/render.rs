//! Answers to output lines.
//!
//! A line is a few overlapping stores of fixed size: the label, which changes only in its last
//! three digits for a thousand cases, and then the answer, spelled beforehand in vector lanes.

use std::ops::Range;

use super::Format;
use crate::cpu::Cpu;
use crate::text::Buffer;
use crate::text::digits::{self, Spellings};

/// The cases that share all but the last three digits of their label.
const GROUP: usize = 1000;
/// The case numbers whose label, without its end and after a line end, fits one store.
const QUICK_LABELS: Range<u64> = GROUP as u64..10u64.pow(13);
/// The bytes of one store.
const STORE: usize = 16;
/// Room for any label: `Case `, 20 digits and `: `.
const LABEL: usize = 32;
/// The most bytes that writing one line touches.
const LINE: usize = LABEL + STORE;
const SPAN: usize = (GROUP * LINE).next_power_of_two();

const LABEL_END: usize = "000: ".len();
static LABEL_ENDS: [[u8; 8]; GROUP] = {
    let mut ends = [*b"000: \0\0\0"; GROUP];
    let mut i = 0;
    while i < GROUP {
        ends[i][0] += (i / 100) as u8;
        ends[i][1] += (i / 10 % 10) as u8;
        ends[i][2] += (i % 10) as u8;
        i += 1;
    }
    ends
};

/// Appends a line for each answer. The first is for the case numbered `first_case`.
pub fn render(cpu: Cpu, format: &Format, first_case: u64, answers: &[u64], out: &mut Buffer<u8>) {
    let (mut case, mut rest) = (first_case, answers);
    let mut spellings = Spellings::EMPTY;
    while !rest.is_empty() {
        let answers;
        (answers, rest) = rest.split_at(rest.len().min(GROUP - (case % GROUP as u64) as usize));
        let group = Group { cpu, format, first_case: case, answers };
        if !group.render(&mut spellings, out) {
            render_plainly(format, case, answers, out);
        }
        case += answers.len() as u64;
    }
}

/// Answers whose labels differ only in their last three digits.
struct Group<'a> {
    cpu: Cpu,
    format: &'a Format,
    first_case: u64,
    answers: &'a [u64],
}

impl Group<'_> {
    /// Renders the answers if they are all short words or all short numbers.
    fn render(&self, spellings: &mut Spellings, out: &mut Buffer<u8>) -> bool {
        if self.format.is_labelled && !QUICK_LABELS.contains(&self.first_case) {
            return false;
        }
        match *self.format.words {
            [] => self.render_numbers("0", spellings, out),
            [word] => self.render_numbers(word, spellings, out),
            [no, yes] => no.len().max(yes.len()) < STORE && self.render_words([no, yes], out),
            _ => false,
        }
    }

    fn render_numbers(&self, zero: &str, spellings: &mut Spellings, out: &mut Buffer<u8>) -> bool {
        let all_short = spellings.spell(self.cpu, self.answers, zero);
        let Spellings { texts, lens } = &*spellings;
        if all_short {
            let done = self.write_eights(texts, out);
            let rest = Self {
                first_case: self.first_case + done as u64,
                answers: &self.answers[done..],
                ..*self
            };
            rest.write_lines(texts[done..].iter().zip(&lens[done..]), out, |(text, &len), room| {
                let len = usize::from(len) % STORE;
                room[..8].copy_from_slice(&text.to_le_bytes());
                room[len] = b'\n';
                len + 1
            });
        }
        all_short
    }

    /// Writes labelled lines eight at a time, if there is a kernel for that. Returns how many.
    #[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
    fn write_eights(&self, texts: &[u64; GROUP], out: &mut Buffer<u8>) -> usize {
        #[cfg(target_arch = "x86_64")]
        if let (Cpu::Avx512(avx512), true) = (self.cpu, self.format.is_labelled) {
            // A row runs from the end of one label to the start of the next.
            let room = out.room(SPAN);
            let start = write_label(self.format, self.first_case, room) - LABEL_END;
            let mut tail = [0; STORE];
            tail[0] = b'\n';
            tail[1..=start].copy_from_slice(&room[..start]);
            let ends = self.label_ends().as_chunks().0;
            let len = crate::text::x86::join_rows(
                avx512,
                ends,
                texts.as_chunks().0,
                tail,
                &mut room[start..],
            );
            out.advance(len);
            return ends.as_flattened().len();
        }
        0
    }

    fn label_ends(&self) -> &[[u8; 8]] {
        &LABEL_ENDS[(self.first_case % GROUP as u64) as usize..][..self.answers.len()]
    }

    fn render_words(&self, words: [&str; 2], out: &mut Buffer<u8>) -> bool {
        let bits = self.cpu.vectorize(
            #[inline(always)]
            || self.answers.iter().fold(0, |bits, answer| bits | answer),
        );
        let lens = words.map(|word| word.len() + 1);
        let lines = words.map(|word| {
            let mut line = [b'\n'; STORE];
            line[..word.len()].copy_from_slice(word.as_bytes());
            line
        });
        if bits <= 1 {
            self.write_lines(self.answers.iter(), out, |&answer, room| {
                *room = lines[answer as usize % 2];
                lens[answer as usize % 2]
            });
        }
        bits <= 1
    }

    /// `write` stores an answer and its line end, and returns their length.
    #[inline(never)]
    fn write_lines<T>(
        &self,
        answers: impl Iterator<Item = T>,
        out: &mut Buffer<u8>,
        write: impl Fn(T, &mut [u8; STORE]) -> usize,
    ) {
        let mut label = [0; LABEL];
        let label_len = write_label(self.format, self.first_case, &mut label) % LABEL;
        let [label_start, _]: [[u8; STORE]; 2] = bytemuck::cast(label);

        // Offsets below SPAN need no bounds check, and a group never reaches it.
        let room: &mut [u8; SPAN + LINE] =
            out.room(SPAN + LINE).try_into().expect("it is that long");
        let mut at = 0;
        for (answer, end) in answers.zip(self.label_ends()) {
            let line = &mut room[at % SPAN..][..LINE];
            if let Some(end_at) = label_len.checked_sub(LABEL_END) {
                line[..STORE].copy_from_slice(&label_start);
                line[end_at..end_at + end.len()].copy_from_slice(end);
            }
            at += label_len + write(answer, line[label_len..].first_chunk_mut().expect("it fits"));
        }
        out.advance(at);
    }
}

/// Writes `Case i: ` if the format has labels, and returns the length.
#[inline(always)]
fn write_label(format: &Format, case: u64, room: &mut [u8]) -> usize {
    if !format.is_labelled {
        return 0;
    }
    room[..5].copy_from_slice(b"Case ");
    let end = 5 + digits::write(case, &mut room[5..]);
    room[end..end + 2].copy_from_slice(b": ");
    end + 2
}

fn render_plainly(format: &Format, first_case: u64, answers: &[u64], out: &mut Buffer<u8>) {
    for (&answer, case) in answers.iter().zip(first_case..) {
        let len = write_label(format, case, out.room(LABEL));
        out.advance(len);
        if answer < format.words.len() as u64 {
            out.extend(format.words[answer as usize].as_bytes());
        } else {
            let len = digits::write(answer, out.room(digits::ROOM));
            out.advance(len);
        }
        out.extend(b"\n");
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{any_size, seeded};

    const WORDS: [&[&str]; 8] = [
        &[],
        &["lose"],
        &["0 ways"],
        &["impossible"],
        &[""],
        &["No", "Yes"],
        &["fifteen letters", "sixteen letters!"],
        &["a", "b", "c"],
    ];

    proptest! {
        #![proptest_config(seeded(600))]

        #[test]
        fn every_path_agrees_with_format(
            words in prop::sample::select(WORDS.to_vec()),
            is_labelled: bool,
            first_case in prop_oneof![any_size(63), (3..19u32).prop_map(|digits| 10u64.pow(digits) - 9)],
            answers in prop::sample::select(vec![1, 2, 10, 26, 27, 33, 64]).prop_flat_map(|bits| {
                prop::collection::vec(prop_oneof![Just(0), any_size(bits)], 0..1_200)
            }),
        ) {
            let format = Format { is_labelled, ..Format::fields(&["n"]).words(words) };
            let line = |(&answer, case)| match format.spell(answer) {
                text if is_labelled => format!("Case {case}: {text}\n"),
                text => text + "\n",
            };
            let expected: String = answers.iter().zip(first_case..).map(line).collect();
            for cpu in Cpu::available() {
                let mut out = Buffer::default();
                render(cpu, &format, first_case, &answers, &mut out);
                prop_assert_eq!(str::from_utf8(&out).unwrap(), &expected);
            }
        }
    }
}
