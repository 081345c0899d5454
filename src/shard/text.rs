//! Text that stays in the chunks that it was read into.

use std::collections::VecDeque;
use std::ops::Range;

use bytes::{Buf, Bytes};

#[derive(Clone, Debug, Default)]
pub struct SharedText {
    /// Each with where it ends, counted from before the `dropped` bytes. None is empty.
    parts: VecDeque<(Bytes, usize)>,
    dropped: usize,
}

impl SharedText {
    pub fn len(&self) -> usize {
        self.parts.back().map_or(0, |last| last.1 - self.dropped)
    }

    pub fn memory(&self) -> usize {
        self.len() + self.parts.len() * size_of::<(Bytes, usize)>()
    }

    pub fn parts(&self) -> impl DoubleEndedIterator<Item = &Bytes> {
        self.parts.iter().map(|part| &part.0)
    }

    pub fn push(&mut self, part: Bytes) {
        let end = self.dropped + self.len() + part.len();
        self.parts.extend((!part.is_empty()).then_some((part, end)));
    }

    pub fn slice(&self, range: Range<usize>) -> Self {
        let [start, end] = [range.start, range.end].map(|at| self.dropped + at);
        let (first, mut slice) = (self.parts.partition_point(|it| it.1 <= start), Self::default());
        for (part, part_end) in self.parts.range(first..) {
            let part_start = part_end - part.len();
            if part_start >= end {
                break;
            }
            slice.push(
                part.slice(start.saturating_sub(part_start)..part.len().min(end - part_start)),
            );
        }
        slice
    }

    /// Drops the first `len` bytes.
    pub fn advance(&mut self, len: usize) {
        self.dropped += len;
        self.parts.drain(..self.parts.partition_point(|it| it.1 <= self.dropped));
        if let Some((first, end)) = self.parts.front_mut() {
            first.advance(first.len() - (*end - self.dropped));
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::Index;

    use super::*;
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn it_agrees_with_one_vector(
            steps in prop::collection::vec(("[a-z]{0,6}", any::<[Index; 3]>(), any::<bool>()), 0..20),
        ) {
            let (mut text, mut plain) = (SharedText::default(), Vec::new());
            for (part, [dropped, start, end], drops) in steps {
                plain.extend(part.bytes());
                text.push(part.into());
                let dropped = if drops { dropped.index(plain.len() + 1) } else { 0 };
                plain.drain(..dropped);
                text.advance(dropped);
                let end = end.index(plain.len() + 1);
                let range = start.index(end + 1)..end;
                let slice = Vec::from_iter(text.slice(range.clone()).parts().flatten().copied());
                prop_assert_eq!((text.len(), &slice[..]), (plain.len(), &plain[range]));
            }
        }
    }
}
