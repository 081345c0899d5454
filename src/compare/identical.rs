//! The start of a file that is the expected text byte for byte.
//!
//! Most outputs are that from end to end. Workers can tell for their own chunks, so the one thread
//! that marks need not read them.

use std::io::Read;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use crate::pipeline::{OutputPlace, Pool};
use crate::source::{ReadAt, ReadFrom};

/// The file is compared in blocks of this size, which stay in the cache.
const BLOCK: usize = 64 << 10;

/// Compares the chunks of a run with some files, each up to its first difference.
pub struct IdenticalStarts<const FILES: usize> {
    files: [Option<(Arc<dyn ReadAt>, AtomicBool)>; FILES],
    buffers: Pool<u8>,
}

impl<const FILES: usize> IdenticalStarts<FILES> {
    pub fn new(files: [Option<Arc<dyn ReadAt>>; FILES]) -> Self {
        let files = files.map(|file| file.map(|file| (file, AtomicBool::new(true))));
        Self { files, buffers: Pool::default() }
    }

    /// For each file that has a chunk's `text` in its place, the offset where it ends.
    pub fn compare(&self, text: &[u8], place: &OutputPlace) -> [Option<u64>; FILES] {
        let mut start = None;
        self.files.each_ref().map(|file| {
            let (file, may_match) = file.as_ref().filter(|it| it.1.load(Relaxed))?;
            start = start.or_else(|| place.claim(text.len()));
            let mut rest = ReadFrom(Arc::clone(file), start?);
            let is_same = self.starts_with(&mut rest, text);
            may_match.fetch_and(is_same, Relaxed);
            is_same.then_some(rest.1)
        })
    }

    /// A failed read is a difference: the thread that marks will meet it again, and report it.
    fn starts_with(&self, file: &mut ReadFrom, text: &[u8]) -> bool {
        let mut buffer = self.buffers.take();
        buffer.align_with_file(file.1, BLOCK);
        text.chunks(BLOCK).all(|block| {
            let found = buffer.room(block.len());
            file.read_exact(found).is_ok() && found == block
        })
    }
}

#[cfg(test)]
mod tests {
    use std::num::NonZeroUsize;

    use proptest::prelude::*;
    use proptest::sample::{Index, select};

    use crate::Hdu4388;
    use crate::compare::{Checker, Rules, answer_checker, check};
    use crate::pipeline::{Options, Problem, Reference, solve};
    use crate::source::Source;
    use crate::testing::{seeded, stored};

    /// Some text in place of some bytes: at the start, at the end or anywhere.
    fn edits() -> impl Strategy<Value = Vec<(u8, Index, usize, &'static str)>> {
        let texts = select(vec!["", " ", "\r\n", "\n", "7", "Yes\n", "\u{feff}", "Case 9: No\n"]);
        prop::collection::vec(
            (0..6u8, any::<Index>(), select(vec![0, 0, 1, 30, 9_999]), texts),
            0..3,
        )
    }

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn a_file_gets_the_marks_of_a_stream(
            lengths in prop::collection::vec(select(vec![1, 1, 1, 2, 3, 2_000]), 1..60),
            (output_edits, answer_edits) in (edits(), edits()),
            (exact_spacing, counts_all, skip_bom) in any::<(bool, bool, bool)>(),
        ) {
            let cases = lengths.iter().map(|&len| format!("{len}\n{}\n", "3 ".repeat(len)));
            let input = format!("{}\n{}", lengths.len(), String::from_iter(cases));
            let options = Options { fixed_chunk_size: Some(1_000), ..Options::default() };
            let (options, mut right) = (options.threads(NonZeroUsize::new(3).unwrap()), Vec::new());
            solve(&Hdu4388, input.as_bytes(), &mut right, &options).unwrap();
            let [output, answer] = [output_edits, answer_edits].map(|edits| {
                edits.into_iter().fold(right.clone(), |text, (end, place, len, new)| {
                    let at = *[0, text.len()].get(usize::from(end)).unwrap_or(&place.index(text.len() + 1));
                    [&text[..at], new.as_bytes(), &text[text.len().min(at + len)..]].concat()
                })
            });

            let (grammar, layout, rule) = Hdu4388.format().describe();
            let reference = Reference::new(&grammar, &layout, &rule, &Hdu4388);
            let rules = Rules { exact_spacing, skip_bom, ..Rules::default() };
            for has_answer in [false, true] {
                let [plain, fast] = [false, true].map(|uses_files| {
                    let file = |text| stored(text).into_reader().1.filter(|_| uses_files);
                    let output = Checker::new(&output[..], rules, &layout, counts_all).map(|it| it.with_file(file(&output)));
                    let answer = answer_checker(&answer[..], rules, &layout).map(|it| it.with_file(file(&answer)));
                    let input = Source::borrowed(input.as_bytes());
                    format!("{:?}", check(&reference, input, &options, output, has_answer.then_some(answer)))
                });
                prop_assert_eq!(plain, fast);
            }
        }
    }
}
