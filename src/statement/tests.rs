use std::fs;
use std::path::Path;

use super::pattern::{compile, pattern};
use super::*;

/// The sentences that are read, each after its part.
fn sentences(source: &str) -> Vec<String> {
    let statement = Statement::read(source.as_bytes()).unwrap();
    statement.sentences.iter().map(|it| format!("{:?}: {}", it.part, it.all_words())).collect()
}

#[test]
fn every_markup_gives_the_same_sentences() {
    let sources = [
        "Input\nIt has a_i (1 <= a_i <= 10^5).\nOutput\nPrint it.",
        "Input\r\nIt has aᵢ (1 ≤ aᵢ ≤ 10⁵).\r\nOutput\r\nPrint it.",
        "Input:\nIt has ai (1 ≤ ai ≤ 10^5).\n\nOutput: Print it.\nExample\nInput\n1\nOutput\n1",
        "## Input\n\nIt has $a_i$\n($1 \\le a_i \\leq 10^{5}$).\n\n## Output\n\n**Print** it.",
        "\\section*{Input} % a note\nIt has\n\\(a_{i}\\) ($1 \\le a_i \\le 10^5$).\n\\section*{Output}\nPrint \\emph{it}.",
        "<script>Input</script><h3>Input</h3><p>It has <i>a<sub>i</sub></i> (1 &le; a<sub>i</sub>\n&lt;= 10<sup>5</sup>).</p><h3>Output</h3><p>Print it.</p>",
    ];
    for source in sources {
        assert_eq!(
            sentences(source),
            ["Input: It has a_i (1 <= a_i <= 10^5).", "Output: Print it."],
            "{source}"
        );
    }
}

#[test]
fn a_formula_that_a_browser_gave_twice_is_read_once() {
    assert_eq!(sentences("It has nn (1≤n≤91≤n≤9) rows."), ["Input: It has n (1<=n<=9) rows."]);
}

#[test]
fn formulas_that_a_browser_spread_over_lines_are_joined() {
    let katex = "1≤A \ni\n\u{200b}\n ≤10 \n9\n \nN \nK\n";
    assert_eq!(sentences(katex), ["Input: 1<=A_i<=10^9", "Input: N K"]);
    assert_eq!(sentences("It has 𝑛\n (1≤𝑛≤9\n) rows."), ["Input: It has n (1<=n<=9 ) rows."]);
}

#[test]
fn what_is_no_statement_is_refused() {
    let refusal = |bytes: &[u8]| Statement::read(bytes).unwrap_err();
    assert!(matches!(refusal(b" \n"), StatementError::Empty));
    assert!(matches!(refusal(b"%PDF-1.7\n"), StatementError::NotText));
    assert!(matches!(refusal(b"PK\x03\x04\0\0"), StatementError::NotText));
    assert!(matches!(refusal(b"n \xa1\xdc 2\xd7 10"), StatementError::Encoding));
    assert!(matches!(refusal("1 <= n <= 9\n".repeat(9_000).as_bytes()), StatementError::TooLong));
    assert!(matches!(Statement::read(io::repeat(b'a')), Err(StatementError::TooLong)));
}

/// A pattern is compiled at its first use, so a mistake in a rare rule would otherwise wait for a user.
#[test]
fn every_pattern_is_well_formed() {
    const LITERAL: &str = r##"r#"(?s:(.*?))"#|r?"([^"]*)""##;
    let (literal, mut count) = (compile(LITERAL), 0);
    let uses = compile(&format!(
        r"pattern!\(\s*(?:concat!\()?((?:\s*(?:{LITERAL}),?)+)|\n\s*(r#?\x22.*?\x22#?) =>"
    ));
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/statement");
    for file in walkdir::WalkDir::new(folder).into_iter().map(|it| it.unwrap().into_path()) {
        let code = if file.is_file() { fs::read_to_string(&file).unwrap() } else { continue };
        for found in uses.captures_iter(&code).filter(|_| !file.ends_with("tests.rs")) {
            let parts = literal.captures_iter(&found[0]).map(|it| it.extract::<1>().1[0]);
            compile(&parts.collect::<String>());
            count += 1;
        }
    }
    assert!(count > 200, "only {count} patterns were found");
    assert!(pattern!(r"\\b\b").is_match(r"\b"));
}
