//! HTML, Markdown, LaTeX or a browser's paste to plain text.
//!
//! The result is printable ASCII in lines, with `a_{i}`, `10^{5}`, `<=`, `*` and `...` for what was
//! typeset, and `` `x` `` for code. Where the source marks mathematics, [`OPEN`] and [`CLOSE`] do.

mod html;
mod latex;
mod paste;

use std::collections::HashSet;

use regex::Captures;
use unicode_normalization::UnicodeNormalization;

use super::pattern::{pattern, rewrite, table};
pub use paste::restore_subscripts;

pub const OPEN: char = '\x01';
pub const CLOSE: char = '\x02';

const SIGNS: [(&str, &str); 15] = [
    ("≤≦⩽", "<="),
    ("≥≧⩾", ">="),
    ("≠", "!="),
    ("×·⋅∙∗✕", "*"),
    ("−–‐‑‒", "-"),
    ("—―", " -- "),
    ("⋯⋮⋱‥︙", "..."),
    ("“”„«»", "\""),
    ("‘’′", "'"),
    ("∈", " in "),
    ("∑Σ", " sum of "),
    ("∣", "|"),
    ("⌊", "("),
    ("⌋", ")"),
    ("•◦▪・", "* "),
];

pub fn plain_text(source: &str) -> String {
    let source = source.replace("\r\n", "\n").replace(['\r', '\u{2028}', '\u{2029}'], "\n");
    let source = source.replace(|it: char| it.is_control() && it != '\n', " ");
    let text = if html::is_html(&source) { html::text(&source) } else { markdown(&source) };
    let text = latex::text(&paste::mend(&text));
    let text = rewrite(
        &paste::undouble(&ascii(&text)),
        table![&str;
            r"\^\{?([@open@close]*) ?(st|nd|rd|th)\b([@open@close]*)\}?|'(th)\b" => "$1$3-$2$4",
            r"\band/or\b" => "or",
            r"(\d) ?\*\* ?(-?\d)" => "$1^$2",
            r"(\d)[~'_](\d{3})(?:[~'_](\d{3}))?(?:[~'_](\d{3}))?\b" => "$1$2$3$4",
            r"@close's\b" => "\x02",
            r"\b(?:i\. ?e|e\. ?g)\.,?" => "that is",
            r"(\.[@open@close]* ?){2,}\.|\*{3,}|\* \* \*|\.\." => "...",
            r"(?:<|\x3c )=|=<" => "<=",
            r" +" => " ",
            r"(\d)@close ?@open(\d{3})\b" => "$1 $2",
            // An axis above a name, as in `v_i^x`, is no power.
            r"([A-Za-z])(@close?_(?:\{[^{}]*\}|\w))\^(?:\{@open?([xyz])@close?\}|([xyz])\b)" => "$1$3$4$2",
            // Which subscripts are meant, in the middle of a range.
            r"\( ?[01] ?<= ?[ij] ?<=? ?\w+ ?\)( ?<)" => "$1",
            r"\b(\d+)-(\d+) ((?:@quality )*(?:letters|characters|digits))\b" => "between $1 and $2 $3",
        ],
    );
    bracketed_subscripts(&text)
}

/// Writes `r_{i,j}` for `r(i, j)`, if a list such as `r(1, 1) ... r(1, w)` shows that r is no function.
fn bracketed_subscripts(text: &str) -> String {
    let element = pattern!(
        r"\b([A-Za-z])(@close?)\(([0-9A-Za-z@open@close +-]+,[0-9A-Za-z@open@close +-]+)\)"
    );
    let is_listed = |it: &Captures<'_>| {
        pattern!(r"^[@open@close, ]*\.\.\.").is_match(&text[it.get_match().end()..])
    };
    let listed = element.captures_iter(text).filter(is_listed).map(|it| it[1].to_owned());
    let listed = HashSet::<String>::from_iter(listed);
    let write = |it: &Captures<'_>| match listed.contains(&it[1]) {
        true => format!("{}{}_{{{}}}", &it[1], &it[2], &it[3]),
        false => it[0].into(),
    };
    element.replace_all(text, write).into_owned()
}

fn markdown(source: &str) -> String {
    rewrite(
        source,
        table![&str;
            r"(?m)^ *(?:```|~~~|={3,}|-{3,}).*$" => "",
            r"(?m)^ *(?:#{1,6}|>) +" => "",
            r"(?m)(^|[^0-9])\*\*([^*\n]+)\*\*|__([^_\n]+)__" => "$1$2$3",
            r"(?m)(^|[ (])\*([A-Za-z][^* \n]*)\*" => "$1$2",
            r"&lt;" => "<",
            r"&gt;" => ">",
        ],
    )
}

fn ascii(text: &str) -> String {
    let scripts = pattern!("([⁰¹²³⁴-⁹⁺⁻ⁿ]+)|[₀-₉₊₋ᵢⱼₖₘₙ]+");
    let text = scripts.replace_all(text, |it: &Captures<'_>| {
        format!("{}{{{}}}", if it.get(1).is_some() { '^' } else { '_' }, &it[0])
    });
    let mut ascii = String::new();
    for character in text.nfkc() {
        match SIGNS.iter().find(|it| !character.is_ascii() && it.0.contains(character)) {
            Some((_, sign)) => ascii.push_str(sign),
            None if character.is_ascii() => ascii.push(character),
            None if matches!(character, '\u{200b}'..='\u{200f}' | '\u{2060}'..='\u{2069}') => {}
            None => ascii.push('?'),
        }
    }
    ascii
}
