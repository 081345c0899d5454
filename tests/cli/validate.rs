use crate::support::*;

#[test]
fn each_rule_is_named_at_its_place() {
    let folder = Folder::new();
    for (problem, input, message) in [
        ("uva1567", "", ": the file is empty"),
        ("uva1567", "1\r\n5 1\r\n", ":1:2: CRLF line end"),
        ("uva1567", "\u{feff}1\n5 1\n", ":1:1: byte-order mark"),
        ("uva1567", "1\n5\t1\n", ":2:2: case 1: tab after n"),
        ("uva1567", "1\n5  1\n", ":2:3: case 1: doubled space"),
        ("uva1567", "1\n5 1 \n", ":2:4: case 1: trailing space"),
        ("uva1567", "1\n 5 1\n", ":2:1: case 1: space at the start of a line"),
        ("uva1567", "1\n5 1\n\n", ":3:1: blank line"),
        ("uva1567", "1\n5 1", ":2:4: case 1: no final newline"),
        ("uva1567", "1\n5\n1\n", ":2:2: case 1: line end after n; expected one space and k"),
        ("uva1567", "1 5 1\n", ":1:2: more on the line"),
        ("uva1567", "1\n05 1\n", ":2:1: case 1: leading zero"),
        ("uva1567", "1\n5 +1\n", ":2:3: case 1: plus sign"),
        ("uva1567", "1\n5\u{a0}1\n", r#":2:2: case 1: unusual space "\u{a0}""#),
        ("uva1567", "1\n5 100001\n", ":2:3: case 1: k = 100001 is above 100000"),
        ("uva1567", "1\n1 1\n", ":2:1: case 1: n = 1 is below 2"),
        ("uva1567", "21\n", ":1:1: t = 21 is above 20 (limit: 1 <= t <= 20); --any-count"),
        ("uva1567", "0\n", ":1:1: t = 0 is below 1"),
        ("uva1567", "2\n5 1\n", ":2:3: case 2: the file declares 2 cases"),
        ("uva1567", "1\n5 1\n6 1\n", ":3:1: found \"6\" after the 1 declared case"),
        ("hdu2516", "5\n", ":2:1: the file ends; expected the closing 0"),
        ("hdu2516", "2147483648\n0\n", ":1:1: case 1: n = 2147483648 is above 2147483647"),
        ("hdu4388", "1\n51\n", ":2:1: case 1: n = 51 is above 50"),
        ("hdu4388", "1\n2\n5 100001\n", ":3:3: case 1: pile[2] = 100001 is above 100000"),
    ] {
        folder
            .feed(&format!("validate {problem}"), input)
            .ends(3, &format!("FAIL <stdin>{message}"));
        folder.feed(&format!("validate {problem} --protocol kattis"), input).ends(43, message);
    }
    folder.feed("validate uva1567", utf16(SAMPLE)).ends(3, ":1:1: UTF-16 file");
}

#[test]
fn a_fault_deep_in_a_large_file_is_found() {
    let folder = Folder::new();
    for problem in PROBLEMS {
        let valid = folder.run(&format!("gen {problem} --size 1MB")).generated();
        let at = valid[..600_000].rfind('\n').unwrap() + 1;
        let line = valid[..at].lines().count() + 1;
        for fault in ["0", " ", "\n", "9999999999"] {
            let edited = [&valid[..at], fault, &valid[at..]].concat();
            folder
                .feed(&format!("validate {problem} --any-count"), edited)
                .ends(3, &format!(":{line}:1:"));
        }
    }
}

#[test]
fn each_protocol_has_its_statuses() {
    let folder = Folder::new();
    assert_eq!(folder.feed("validate uva1567 --testset tests --group 1", SAMPLE).ok(), "");
    folder.feed("validate uva1567 --protocol kattis", SAMPLE).ends(42, "");
    folder
        .feed("validate uva1567 --protocol kattis", (0..=255).rev().collect::<Vec<u8>>())
        .ends(43, "");
    folder.run("validate uva1567 missing --protocol kattis").ends(3, "FAIL cannot read missing");
    folder.run("validate uva1567 --wrong").ends(3, "FAIL ");
}
