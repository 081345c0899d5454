//! What a file that failed was probably meant to be, judged by where its first lines end.

use super::{ALL, Spec};
use crate::pipeline::{Cursor, Format, Role};
use crate::text::lexer::tokens;

/// The likely cause of a fault in a file that starts with `opening`, if its layout shows one.
pub fn likely_cause(spec: &Spec, opening: &[u8]) -> Option<String> {
    if fit(&spec.format, opening) == Fit::No && fit(&spec.format.until_zero(), opening) == Fit::Yes
    {
        return Some(
            "the first line should be the number of cases, and seems to be missing".into(),
        );
    }
    other_problem(spec, opening)
}

/// A hint if `opening` is laid out as another problem's input and not as this one's.
pub fn other_problem(spec: &Spec, opening: &[u8]) -> Option<String> {
    let other = ALL.iter().find(|other| fit(&other.format, opening) == Fit::Yes)?;
    let hint = format!(
        "the file is laid out like {} input; is {} the wrong PROBLEM?",
        other.name, spec.name
    );
    (fit(&spec.format, opening) == Fit::No).then_some(hint)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Fit {
    Yes,
    /// Up to a token that does not belong.
    Partly,
    No,
}

/// Whether the lines of `opening` end where `format` ends them. Its last line may be cut short.
fn fit(format: &Format, opening: &[u8]) -> Fit {
    let mut cursor = Cursor::new(format);
    let mut tokens = tokens(opening, 0).peekable();
    while let Some(token) = tokens.next() {
        let belongs = |&number: &u64| {
            cursor.role != Role::Trailing && (number > 0 || cursor.is_closed_by(format, number))
        };
        let Some(number) = token.value.ok().filter(belongs) else { return Fit::Partly };
        let should_end_line = cursor.step(format, number);
        let gap = tokens.peek().map(|next| &opening[token.span.end..next.span.start]);
        if gap.is_some_and(|gap| should_end_line != (gap.contains(&b'\n') || gap.contains(&b'\r')))
        {
            return Fit::No;
        }
    }
    Fit::Yes
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::problems::{hdu2516, hdu4388, uva1567};

    #[test]
    fn layouts_name_their_cause() {
        let cause = |spec, text: &str| likely_cause(spec, text.as_bytes()).unwrap_or_default();
        assert!(cause(&uva1567::SPEC, "16 1\n32 2\n").contains("seems to be missing"));
        assert!(cause(&hdu4388::SPEC, "2\n1 2\n3\n1 2 3\n").contains("seems to be missing"));
        assert!(cause(&uva1567::SPEC, "2\n13\n10000\n0\n").contains("like hdu2516"));
        assert!(cause(&uva1567::SPEC, "2\n2\n1 2\n3\n1 2").contains("like hdu4388"));
        assert!(cause(&hdu2516::SPEC, "2\n16 1\n32 2\n").contains("like uva1567"));
        assert_eq!(cause(&uva1567::SPEC, "3\n16 1\n32"), "");
        assert_eq!(cause(&uva1567::SPEC, "3 16 1 32 2"), "");
        assert_eq!(cause(&hdu2516::SPEC, "2\n0\n13"), "");
        assert_eq!(cause(&hdu4388::SPEC, "2\n1\n0"), "");
    }
}
