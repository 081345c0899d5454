//! Answers to output lines.
//!
//! A line is a few overlapping stores of fixed size: the label, which changes only in its last
//! three digits for a thousand cases, and then the answer, spelled beforehand in vector lanes.

use super::Format;
use crate::cpu::Cpu;
use crate::text::Buffer;
use crate::text::digits::{self, SPELLABLE, Spelling};

/// The cases that share all but the last three digits of their label.
const GROUP: usize = 1000;
/// The bytes stored for a label or a word. `Case `, 20 digits and `: ` fit.
const LABEL: usize = 32;
const WORD: usize = 16;
/// The most bytes that writing one line touches.
const LINE: usize = LABEL + WORD;

/// `000:` to `999:`.
static LABEL_ENDS: [[u8; 4]; GROUP] = {
    let mut ends = [*b"000:"; GROUP];
    let mut i = 0;
    while i < GROUP {
        ends[i] = [b'0' + (i / 100) as u8, b'0' + (i / 10 % 10) as u8, b'0' + (i % 10) as u8, b':'];
        i += 1;
    }
    ends
};

/// Appends a line for each answer. The first is for the case numbered `first_case`.
pub fn render(cpu: Cpu, format: &Format, first_case: u64, answers: &[u64], out: &mut Buffer<u8>) {
    let (mut case, mut rest) = (first_case, answers);
    while !rest.is_empty() {
        let answers;
        (answers, rest) = rest.split_at(rest.len().min(GROUP - (case % GROUP as u64) as usize));
        let is_done = cpu.vectorize(
            #[inline(always)]
            || render_group(format, case, answers, out),
        );
        if !is_done {
            render_plainly(format, case, answers, out);
        }
        case += answers.len() as u64;
    }
}

/// Renders answers of one [`GROUP`], if they are all short words or all short numbers.
#[inline(always)]
fn render_group(format: &Format, first_case: u64, answers: &[u64], out: &mut Buffer<u8>) -> bool {
    if format.is_labelled && first_case < GROUP as u64 {
        return false;
    }
    let bits = answers.iter().fold(0, |bits, answer| bits | answer);
    if let (0 | 1, &[no, yes]) = (bits, format.words)
        && no.len().max(yes.len()) < WORD
    {
        let words = [no, yes].map(|word| {
            let mut line = [b'\n'; WORD];
            line[..word.len()].copy_from_slice(word.as_bytes());
            (line, word.len() + 1)
        });
        write_lines(format, first_case, answers, out, |answer, room| {
            let (line, len) = words[answer as usize % 2];
            *room = line;
            len
        });
        return true;
    }

    let zero = match format.words {
        [] => Some(Spelling::of_number(0)),
        [word] => Spelling::of_word(word),
        _ => None,
    };
    let all_short = bits < 1 << 31
        && answers.iter().fold(0, |most, &answer| most.max(answer as u32)) < SPELLABLE as u32;
    let Some(zero) = zero.filter(|_| all_short) else { return false };
    let mut spellings = [Spelling::default(); GROUP];
    for (spelling, &answer) in spellings.iter_mut().zip(answers) {
        let digits = Spelling::of_number(answer as u32);
        *spelling = if answer == 0 { zero } else { digits };
    }
    write_lines(format, first_case, &spellings[..answers.len()], out, |spelling, room| {
        let len = spelling.write(room);
        room[len] = b'\n';
        len + 1
    });
    true
}

/// `write` stores an answer and its line end, and returns their length.
#[inline(always)]
fn write_lines<T: Copy>(
    format: &Format,
    first_case: u64,
    answers: &[T],
    out: &mut Buffer<u8>,
    write: impl Fn(T, &mut [u8; WORD]) -> usize,
) {
    let mut label = [0; LABEL];
    let label_len = write_label(format, first_case, &mut label) % LABEL;
    let ends = &LABEL_ENDS[(first_case % GROUP as u64) as usize..];
    let room = out.room(answers.len() * LINE);
    let mut at = 0;
    if let Some(end_at) = label_len.checked_sub("000: ".len()) {
        for (&answer, end) in answers.iter().zip(ends) {
            let line = &mut room[at..at + LINE];
            line[..LABEL].copy_from_slice(&label);
            line[end_at..end_at + end.len()].copy_from_slice(end);
            at += label_len + write(answer, line[label_len..].first_chunk_mut().expect("it fits"));
        }
    } else {
        for &answer in answers {
            at += write(answer, room[at..].first_chunk_mut().expect("it fits"));
        }
    }
    out.advance(at);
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
