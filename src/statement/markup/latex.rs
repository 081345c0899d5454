//! LaTeX to text, be it a whole document or the formulas within other markup.

use regex::Captures;

use super::{CLOSE, OPEN};
use crate::statement::pattern::{pattern, rewrite, table};

/// Commands that take no argument, and what each is. Any other stays as its name.
const COMMANDS: [(&str, &str); 20] = [
    ("le leq leqq leqslant", " <= "),
    ("ge geq geqq geqslant", " >= "),
    ("lt", " < "),
    ("gt", " > "),
    ("ne neq", " != "),
    ("times cdot ast", "*"),
    ("dots ldots cdots vdots ddots dotsc dotsb dotso hdots", " ... "),
    ("lvert rvert vert mid", "|"),
    ("lbrace", "{"),
    ("rbrace", "}"),
    ("lfloor", "("),
    ("rfloor", ")"),
    ("sum", " sum of "),
    ("in", " in "),
    ("ell", "l"),
    ("mod bmod pmod", " % "),
    ("prime", "'"),
    ("item", "\n* "),
    ("quad qquad thinspace space enspace", " "),
    ("left right big Big bigl bigr displaystyle limits noindent rm bf it tt em mathrm", ""),
];
/// Commands within commands are undone from the inside, to this depth.
const MAX_NESTING: usize = 3;

pub fn text(source: &str) -> String {
    let is_document =
        pattern!(r"\\(?:(?:sub)*section|problemname|InputFile|begin\{(?:problem|Input|document))");
    let mut text = if is_document.is_match(source) { paragraphs(source) } else { source.into() };
    let formula =
        pattern!(r"(?s)\\\$|\${1,6}([^$]{1,400})\${1,6}?|\\\((.{1,400}?)\\\)|\\\[(.{1,400}?)\\\]");
    text = pattern!(r"\${2,}").replace_all(&text, "$$").into_owned();
    text = replace(&text, formula, |it| match it.iter().skip(1).flatten().next() {
        Some(inner) => format!("{OPEN}{}{CLOSE}", inner.as_str().replace(['\n', '~'], " ")),
        None => "$".into(),
    });
    for _ in 0..MAX_NESTING {
        text = rewrite(&text, arguments());
    }
    replace(&text, pattern!(r"\\([A-Za-z]+)|\\(.)"), |it| match (it.get(1), &it[0][1..]) {
        (Some(_), name) => {
            let known = COMMANDS.iter().find(|it| it.0.split(' ').any(|it| it == name));
            known.map_or_else(|| format!(" {name}"), |it| it.1.into())
        }
        (_, "\\") => "\n".into(),
        (_, "," | ";" | ":" | " ") => " ".into(),
        (_, "!" | "-" | "/") => String::new(),
        (_, escaped) => escaped.into(),
    })
}

fn replace(text: &str, from: &regex::Regex, to: impl Fn(&Captures<'_>) -> String) -> String {
    from.replace_all(text, |it: &Captures<'_>| to(it)).into_owned()
}

/// A document with a line for each paragraph, heading and item.
fn paragraphs(source: &str) -> String {
    let source = pattern!(r"(?m)^ *%.*\n|([^\\])%.*").replace_all(source, "$1");
    let breaks = pattern!(r"(?s)\\begin\{verbatim\}.*?\\end\{verbatim\}|\s+");
    let joined = replace(&source, breaks, |it| match it[0].matches('\n').count() {
        0 | 1 if it[0].trim().is_empty() => " ".into(),
        _ => it[0].into(),
    });
    rewrite(
        &joined,
        table![&str;
            r"\\(?:(?:sub)*section|paragraph)\*? ?\{([^{}]*)\}" => "\n\n$1\n\n",
            r"\\begin\{problem\}(?:\{[^{}]*\}){3}\{([^{}]*)\}\{([^{}]*)\}" => "Time limit: $1\n\nMemory limit: $2\n\n",
            r"\\(Input|Output)File|\\begin\{(Input|Output)\}|\\(Examples?|Notes?|Scoring|Constraints)\b" => "\n\n$1$2$3\n\n",
            r"\\(?:begin|end)\{[A-Za-z*]+\}(?:\[[^\]\n]*\])?" => "\n\n",
            r"\\verb(?:\|([^|]*)\||\+([^+]*)\+|!([^!]*)!|.([^ ]).)" => "`$1$2$3$4`",
            r"~" => " ",
            r"-{2,3}" => " -- ",
        ],
    )
}

/// Commands with arguments that have no braces left in them, except for a subscript or a power.
fn arguments() -> &'static [(regex::Regex, &'static str)] {
    table![&str;
        r"\{,\}" => ",",
        r"\\not *=" => " != ",
        r"\\(?:hspace|vspace|label|hphantom|phantom|color)\*?\{[^{}]*\}" => " ",
        r"\\sum *(?:\\limits)?(?: *[_^] *(?:\{[^{}]*\}|\w))+" => r"\sum ",
        r"\\(?:texttt|mathtt|t) *\{([^{}]*)\}|\{\\tt +([^{}]*)\}" => "`$1$2`",
        r"\\(?:text(?:rm|bf|it|sf|normal|sc)?|mbox|emph|underline|math(?:rm|bf|it|sf|cal)|boldsymbol|bm|operatorname|num) *\{((?:[^{}]|[_^]\{[^{}]*\})*)\}" => "$1",
        r"\{\\(?:rm|bf|it|em) +([^{}]*)\}" => "$1",
        r"\\[dt]?frac *\{((?:[^{}]|[_^]\{[^{}]*\})*)\} *(?:\{([^{}]*)\}|(\d))" => "(($1)/($2$3))",
        r"\\binom *\{([^{}]*)\} *\{2\}|\{([^{}]*)\\choose 2\}" => "(($1$2)*($1$2-1)/2)",
    ]
}
