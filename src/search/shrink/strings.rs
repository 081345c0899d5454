//! The passes that give strings simpler characters, and listed words the same word.

use std::collections::BTreeSet;

use super::{Effort, SMALL, Shrinker};
use crate::grammar::{FieldId, Int, ValueKind};
use crate::search::members;

impl Shrinker<'_> {
    pub(super) fn simplify_strings(&mut self) -> Option<()> {
        for (index, field) in self.grammar.fields.iter().enumerate() {
            let ValueKind::Text(text) = &field.kind else { continue };
            match &text.words {
                Some(words) => {
                    let word = words.first()?.as_bytes();
                    self.replace_strings(index, &|_| word.to_vec())?
                }
                None => {
                    let mut letters = text.class.members();
                    letters.sort_by_key(|&it| {
                        (
                            text.counts.iter().any(|(class, _)| class.contains(it)),
                            !it.is_ascii_lowercase(),
                            !it.is_ascii_alphanumeric(),
                            it != b'.',
                            it == b' ',
                        )
                    });
                    for pattern in &text.required {
                        self.replace_strings(index, &|len| pattern.simplest(&letters, len))?;
                    }
                    self.use_letters(index, &letters)?;
                }
            }
        }
        if self.effort == Effort::Thorough { self.shorten_alike() } else { Some(()) }
    }

    /// Takes a letter from each occurrence of a short piece in all strings, so that they still match.
    fn shorten_alike(&mut self) -> Option<()> {
        let pieces =
            self.tape.strings.iter().flat_map(|all| (2..=4).flat_map(|len| all.windows(len)));
        for piece in pieces.map(Vec::from).collect::<BTreeSet<_>>().into_iter().take(SMALL / 4) {
            for shorter in [&piece[1..], &piece[..piece.len() - 1]] {
                let mut tape = self.tape.clone();
                for (field, all) in self.grammar.fields.iter().zip(&mut tape.strings) {
                    let old = std::mem::take(all);
                    let mut rest = &old[..];
                    for len in tape.columns[field.slot].iter_mut().filter(|_| !old.is_empty()) {
                        let start = all.len();
                        replace(rest.split_off(..*len as usize)?, &piece, shorter, all);
                        *len = (all.len() - start) as Int;
                    }
                }
                self.try_tape(tape)?;
            }
        }
        Some(())
    }

    /// Tries runs of strings as what `simpler` gives for the length of each.
    fn replace_strings(
        &mut self,
        field: FieldId,
        simpler: &dyn Fn(usize) -> Vec<u8>,
    ) -> Option<()> {
        let lengths = self.grammar.fields[field].slot;
        self.each_part(
            |shrinker| shrinker.tape.columns[lengths].len(),
            |shrinker, part| {
                let mut tape = shrinker.tape.clone();
                let [start, end] = [part.start, part.end]
                    .map(|it| tape.columns[lengths][..it].iter().sum::<Int>() as usize);
                let mut new = Vec::new();
                for len in &mut tape.columns[lengths][part] {
                    let string = simpler(*len as usize);
                    *len = string.len() as Int;
                    new.extend(string);
                }
                tape.strings[field].splice(start..end, new);
                members::mend(shrinker.grammar, &mut tape);
                shrinker.try_tape(tape)
            },
        )
    }

    /// `letters` has the simplest first.
    fn use_letters(&mut self, field: FieldId, letters: &[u8]) -> Option<()> {
        self.each_part(
            |shrinker| shrinker.tape.strings[field].len(),
            |shrinker, part| {
                let mut tape = shrinker.tape.clone();
                tape.strings[field][part].fill(letters[0]);
                shrinker.try_tape(tape)
            },
        )?;
        // Equal letters stay equal, also from one string to another.
        for (rank, letter) in letters.iter().enumerate() {
            let is_used = |shrinker: &Self, letter| shrinker.tape.strings[field].contains(letter);
            let mut unused = letters[..rank].iter().filter(|it| !is_used(self, it));
            // A pattern may want a capital or a digit in its place.
            let kind = |it: &u8| (it.is_ascii_uppercase(), it.is_ascii_digit());
            let alike = unused.clone().find(|it| kind(it) == kind(letter));
            for &simpler in letters[..rank.min(2)].iter().chain(unused.next()).chain(alike) {
                if is_used(self, letter) && self.tape.len() <= SMALL {
                    let mut tape = self.tape.clone();
                    tape.strings
                        .iter_mut()
                        .flatten()
                        .filter(|it| *it == letter)
                        .for_each(|it| *it = simpler);
                    self.try_tape(tape)?;
                }
            }
        }
        Some(())
    }
}

fn replace(mut text: &[u8], old: &[u8], new: &[u8], out: &mut Vec<u8>) {
    while let Some(at) = memchr::memmem::find(text, old) {
        out.extend(text[..at].iter().chain(new));
        text = &text[at + old.len()..];
    }
    out.extend(text);
}
