//! The usual difference between an output and its answer: CRLF line ends.

use super::kernels;
use crate::cpu::Cpu;

/// Whether `copy` is `text` once each CRLF in it is made an LF, and so has the same lines.
/// It is false for a `text` with a CR of its own.
pub fn is_crlf_copy(cpu: Cpu, text: &[u8], copy: &[u8]) -> bool {
    let Some((in_text, in_copy)) = kernels::skip_crlf_copy(cpu, text, copy) else { return false };
    let (mut text, mut copy) = (&text[in_text..], &copy[in_copy..]);
    while let Some(end) = memchr::memchr(b'\r', copy) {
        match text.strip_prefix(&copy[..end]) {
            Some(rest) if copy[end..].starts_with(b"\r\n") => {
                (text, copy) = (rest, &copy[end + 1..])
            }
            _ => return false,
        }
    }
    text == copy
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded(2_000))]

        #[test]
        fn every_path_agrees_with_replacing(
            copy in "([a0 é]{0,20}(\r\n|\n){1,4}){0,12}",
            edit in prop::option::of((any::<prop::sample::Index>(), 0..2usize, "[a\r\n]?", any::<bool>())),
        ) {
            let (mut text, mut copy) = (copy.replace("\r\n", "\n").into_bytes(), copy.into_bytes());
            if let Some((place, removed, added, is_in_both)) = edit {
                let at = place.index(copy.len() + 1);
                copy.splice(at..copy.len().min(at + removed), added.bytes());
                if is_in_both {
                    text = String::from_utf8_lossy(&copy).replace("\r\n", "\n").into_bytes();
                }
            }
            let kept = (0..copy.len()).filter(|&at| !copy[at..].starts_with(b"\r\n"));
            let expected = kept.map(|at| &copy[at]).eq(&text) && !text.contains(&b'\r');
            for cpu in Cpu::available() {
                prop_assert_eq!(is_crlf_copy(cpu, &text, &copy), expected, "{:?}", cpu);
            }
        }
    }
}
