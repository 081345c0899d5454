//! `describe` on samples.

use crate::support::*;

#[test]
fn a_draft_takes_the_answer_beside_its_sample_and_serves_the_other_commands() {
    let folder = Folder::new();
    folder
        .write("1.in", utf16("2 \r\n3\r\n7 8 9\r\n2\r\n10 20"))
        .write("1.out", "Case #1: 9\nCase #2: 20\n");
    let draft = folder.run("describe 1.in").ok();
    assert!(draft.ends_with("output:\n  label = \"Case #{}:\"\n"), "{draft}");
    assert_eq!(folder.run("describe 1.in 1.out").ok(), draft);
    folder.write("p.mill", draft);
    folder.feed("validate p.mill", folder.run("gen p.mill").ok()).ok();
    folder.feed("validate p.mill", "1\n2\n10 21\n").ends(3, "21");
}

#[test]
fn a_folder_gives_its_samples_with_their_answers() {
    let folder = Folder::new();
    folder
        .write("mine/in1.txt", "2\n4\n6\n")
        .write("mine/ans1.txt", "Case 1: 2\nCase 2: 3\n")
        .write("mine/in2.txt", "1\n90\n")
        .write("mine/ans2.txt", "Case 1: 45\n");
    let draft = folder.run("describe mine").ok();
    assert!(draft.contains("4 <= n <= 90") && draft.contains("label = "), "{draft}");
    assert_eq!(folder.run("describe mine/in1.txt mine/in2.txt").ok(), draft);
}

#[test]
fn a_package_gives_only_its_samples() {
    let folder = Folder::new();
    folder.write("p/data/sample/1.in", "7\n").write("p/data/secret/1.in", "900\n");
    let draft = folder.run("describe p").ok();
    assert!(draft.contains("7 <= n <= 7"), "{draft}");
}

#[test]
fn a_sample_that_gives_no_draft_is_explained() {
    let folder = Folder::new();
    folder.feed("describe -", " \n").ends(2, "it is empty");
    folder.feed("describe -", "1\ncaf\u{e9}\n").ends(2, "line 2 has");
    folder.run("describe missing.in").ends(2, "missing.in");
    folder.write("notes/story.md", "1\n");
    folder.run("describe notes").ends(2, "has no input");
}

#[test]
fn a_statement_gives_the_names_and_the_limits() {
    let (folder, statement) =
        (Folder::new(), "Input\r\nN\r\nConstraints\r\n1 \u{2264} N \u{2264} 1,000");
    folder.write("1.in", "7\n").write("statement.txt", utf16(statement));
    let draft = folder.run("describe 1.in --statement statement.txt").ok();
    assert_eq!(draft, "input:\n  N\nlimits:\n  1 <= N <= 1000  # \"1 <= N <= 1,000\"\n");
    assert_eq!(folder.feed("describe 1.in --statement -", statement).ok(), draft);
}

#[test]
fn a_statement_that_cannot_be_read_is_explained() {
    let folder = Folder::new();
    folder.write("1.in", "7\n");
    folder.run("describe 1.in --statement missing.txt").ends(2, "missing.txt");
    folder.feed("describe 1.in --statement -", "\n").ends(2, "it is empty");
    folder.feed("describe 1.in --statement -", "%PDF-1.7\n").ends(2, "it is not text");
    folder.feed("describe - --statement -", "7\n").ends(2, "cannot both be stdin");
}
