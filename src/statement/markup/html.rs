//! HTML to text. It needs only tokens, and builds no tree, so that deep nesting costs nothing.

use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};

use crate::statement::pattern::{pattern, rewrite, table};

/// Stand around emphasis, until it is known whether that is a variable.
const EMPHASIS: (&str, &str) = ("\x03", "\x04");

pub fn is_html(source: &str) -> bool {
    pattern!(r"(?i-u)</(?:p|div|h\d|li|pre|var|su[bp]|span|body)>|<br ?/?>").is_match(source)
}

pub fn text(source: &str) -> String {
    // Without paragraphs it is text or Markdown with a few tags, and its line breaks count.
    let keeps_lines = !pattern!(r"(?i-u)<(?:p|div|h\d|li)[ >]").is_match(source);
    let mut emitter = DefaultEmitter::default();
    emitter.naively_switch_states(true);
    let (mut text, mut is_preformatted) = (String::new(), false);
    // The element that is being left out, and how many of its name are open.
    let mut hidden: Option<(Vec<u8>, usize)> = None;
    for token in Tokenizer::new_with_emitter(source, emitter).flatten() {
        match (token, &mut hidden) {
            (Token::StartTag(tag), Some((name, depth))) => {
                *depth += usize::from(*tag.name == *name)
            }
            (Token::EndTag(tag), Some((name, depth))) => {
                *depth -= usize::from(*tag.name == *name);
                hidden.take_if(|it| it.1 == 0);
            }
            (Token::StartTag(tag), None) if is_hidden(&tag) => {
                hidden = Some((tag.name.to_vec(), 1))
            }
            (Token::StartTag(tag), None) => {
                is_preformatted |= *tag.name == b"pre";
                text.push_str(marks(&tag.name, is_preformatted).0);
            }
            (Token::EndTag(tag), None) => {
                is_preformatted &= *tag.name != b"pre";
                text.push_str(marks(&tag.name, is_preformatted).1);
            }
            (Token::String(words), None) => {
                let gap = if is_preformatted || keeps_lines { "\n" } else { " " };
                let words = String::from_utf8_lossy(&words);
                text.push_str(&words.replace(char::is_control, gap));
            }
            _ => {}
        }
    }
    rewrite(
        &text,
        table![&str;
            r"\x03( *[A-Za-z]{1,2}(?:_\{[^{}]*\})? *)\x04" => "\x01$1\x02",
            r"[\x03\x04]" => "",
            r"(?m)^ *#{1,6} +" => "",
        ],
    )
}

/// Scripts, a second language, and typeset formulas that have their source beside them.
fn is_hidden(tag: &StartTag<()>) -> bool {
    let attribute = |name: &[u8]| {
        tag.attributes.get(name).map(|it| String::from_utf8_lossy(it)).unwrap_or_default()
    };
    let classes = pattern!(r"\b(?:lang-ja|katex-html|MathJax\w*|MJX)");
    match &tag.name[..] {
        b"script" => !attribute(b"type").starts_with("math/tex"),
        b"style" | b"title" | b"nav" | b"button" | b"mrow" => true,
        b"span" | b"div" => classes.is_match(&attribute(b"class")),
        _ => false,
    }
}

/// What stands for an element's start and end.
fn marks(name: &[u8], is_preformatted: bool) -> (&'static str, &'static str) {
    match name {
        b"sub" => ("_{", "}"),
        b"sup" => ("^{", "}"),
        b"var" | b"script" | b"annotation" => ("\x01", "\x02"),
        b"i" | b"b" | b"em" | b"strong" => EMPHASIS,
        b"code" | b"tt" | b"samp" | b"kbd" if !is_preformatted => ("`", "`"),
        b"li" => ("\n* ", "\n"),
        b"br" => ("\n", ""),
        b"td" | b"th" => (" ", " "),
        [b'h', b'1'..=b'6' | b'r']
        | b"p"
        | b"div"
        | b"pre"
        | b"ul"
        | b"ol"
        | b"tr"
        | b"dt"
        | b"dd"
        | b"section"
        | b"blockquote"
        | b"center"
        | b"table" => ("\n\n", "\n\n"),
        _ => ("", ""),
    }
}
