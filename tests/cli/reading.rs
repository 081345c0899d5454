//! Files as people save and type them.

use std::io::Write;

use crate::support::*;

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).and_then(|()| encoder.finish()).unwrap()
}

#[test]
fn every_way_of_saving_gives_the_same_answers() {
    let folder = Folder::new();
    let clean = folder.run("gen uva1567 --profile few-k --cases 40000").generated();
    let expected = folder.feed("solve uva1567", &clean).ok();
    let ways: [Vec<u8>; 11] = [
        clean.replace('\n', "\r\n").into(),
        clean.replace('\n', "\r").into(),
        clean.replace('\n', " ").trim_end().into(),
        clean.replace(' ', "\t  ").replace('\n', " \n\n").into(),
        clean.replace(' ', "\u{a0}").replace('\n', "\u{3000}").into(),
        clean.replace(' ', " +").replace('\n', "\n00").trim_end_matches('0').into(),
        format!("\u{feff}{clean}").into(),
        format!("{}\x1a", clean.trim_end()).into(),
        format!("{clean}\x1a\r\n").into(),
        format!("{}{clean}", " ".repeat(1 << 20)).into(),
        utf16(&clean.replace('\n', "\r\n")),
    ];
    for (index, saved) in ways.iter().enumerate() {
        assert!(folder.feed("solve uva1567", saved).ok() == expected, "way {index}");
    }
}

#[test]
fn each_fault_has_its_place_and_cause() {
    let folder = Folder::new();
    for (problem, input, message) in [
        ("uva1567", "", "<stdin>: the file is empty; expected t"),
        ("hdu2516", " \n", "<stdin>: the file is empty; expected n"),
        ("uva1567", "Input:\n1\n2 1", ":1:1: found \"Input:\" for t, which is text"),
        ("uva1567", "1\n1,000 2", ":2:1: case 1: found \"1,000\" for n, with a comma"),
        ("uva1567", "1\r\n5 2.5", ":2:3: case 1: found \"2.5\" for k, a decimal"),
        ("uva1567", "1\r1E6 2", ":2:1: case 1: found \"1E6\" for n, with an exponent"),
        ("uva1567", "1\n\u{3000}7 -2", ":2:4: case 1: found \"-2\" for k, a negative number"),
        ("uva1567", "1\n0 2", ":2:1: case 1: found \"0\" for n, but it must be at least 1"),
        ("uva1567", "1\n5 1000000000000000001", "for k, which is above the limit of 10^18"),
        ("uva1567", "1\n5\u{200b}\x1b 1", r#"found "5\u{200b}\u{1b}" for n"#),
        ("uva1567", "1\0\n\x005\0", "UTF-16 without a byte-order mark"),
        ("uva1567", "1\n\x1a5 1", "a DOS end mark before the end"),
        (
            "uva1567",
            "3\n5 1\n6 2\n\n\n",
            ":3:3: case 3: the file declares 3 cases and ends after 2",
        ),
        (
            "uva1567",
            "1000000000000000000\n5",
            ":2:1: case 1: the file declares 1,000,000,000,000,000,000",
        ),
        ("uva1567", "1\n5 1\n6 2\n", ":3:1: found \"6\" after the 1 declared case"),
        ("uva1567", "50 1\n60 2\n", "hint: the first line should be the number of cases"),
        ("uva1567", "2\n13\n21\n0\n", "laid out like hdu2516 input; is uva1567 the wrong PROBLEM?"),
        (
            "hdu2516",
            "5\n0\n8\n",
            ":3:1: found \"8\" after the closing 0; expected the end of the file (--ignore-trailing",
        ),
        ("hdu4388", "1\n2\n7 0\n", ":3:3: case 1: found \"0\" for pile[2]"),
        (
            "hdu4388",
            "1\n999999999999\n7 8\n",
            ":3:3: case 1: the file declares 1 case and ends inside this one; expected pile[3]",
        ),
    ] {
        folder.feed(&format!("solve {problem}"), input).ends(2, message);
    }
    let long = folder.feed("solve uva1567", "7".repeat(1 << 20)).ends(2, "longer than 1,024 bytes");
    assert!(long.stderr.len() < 250);
    folder.feed("solve hdu2516", SAMPLE).ends(0, "warning: <stdin>: no closing 0");
}

#[test]
fn the_first_fault_wins_and_the_answers_before_it_are_written() {
    let folder = Folder::new();
    let input = format!("{}x\n{}y\n", "10000\r\n".repeat(200_000), "13\n".repeat(200_000));
    for jobs in [1, 2, 16] {
        let ran = folder
            .feed(&format!("solve hdu2516 -j {jobs}"), &input)
            .ends(2, ":200001:1: case 200001:");
        assert!(ran.stdout == "First win\n".repeat(200_000));
    }
}

#[test]
fn trailing_data_can_be_ignored() {
    let input = format!("{SAMPLE}0 notes, -1");
    assert_eq!(Folder::new().feed("solve uva1567 --ignore-trailing", input).ok(), SAMPLE_ANSWER);
}

#[test]
fn archives_are_unpacked_and_damage_is_an_error() {
    let folder = Folder::new();
    let (head, tail) = SAMPLE.as_bytes().split_at(8);
    let zst = |bytes| zstd::encode_all(bytes, 1).unwrap();
    for (name, archive) in
        [("in.GZ", [gzip(head), gzip(tail)].concat()), ("in.Zst", [zst(head), zst(tail)].concat())]
    {
        assert_eq!(
            folder.write(name, &archive).run(&format!("solve uva1567 {name}")).ok(),
            SAMPLE_ANSWER
        );
        for damaged in [&archive[..archive.len() - 1], &archive[..5], b"", SAMPLE.as_bytes()] {
            let ran =
                folder.write(name, damaged).run(&format!("solve uva1567 {name} --ignore-trailing"));
            ran.ends(2, &format!("cannot read {name}"));
        }
        folder.feed("solve uva1567", archive).ends(2, "unpacked only from a file named");
    }
}

#[test]
fn archives_that_need_other_handling_say_which() {
    let folder = Folder::new();
    folder.write("padded.gz", [gzip(SAMPLE.as_bytes()), vec![0; 300_000]].concat());
    assert_eq!(folder.run("solve uva1567 padded.gz").ok(), SAMPLE_ANSWER);
    folder.write("junk.gz", [gzip(SAMPLE.as_bytes()), b"\0\0junk".into()].concat());
    folder.run("solve uva1567 junk.gz").ends(2, "cannot read junk.gz");

    let mut long = zstd::Encoder::new(Vec::new(), 1).unwrap();
    long.window_log(30)
        .and_then(|()| long.write_all(SAMPLE.as_bytes()))
        .and_then(|()| long.flush())
        .unwrap();
    folder.write("long.zst", long.finish().unwrap());
    folder.run("solve uva1567 long.zst").ends(2, "zstd -dc --long=31");
    for name in ["a.tar.gz", "a.TGZ", "a.tar", "a.zip"] {
        folder.write(name, "x").run(&format!("solve uva1567 {name}")).ends(2, "unpack it first");
    }
}

#[test]
fn an_output_is_packed_as_its_name_says() {
    let folder = Folder::new();
    for (amount, jobs) in [("--cases 0", 1), ("--size 5MB", 3)] {
        let input = folder.run(&format!("gen hdu2516 {amount}")).generated();
        folder.run(&format!("gen hdu2516 {amount} -o in.gz -j {jobs}")).generated();
        folder.run(&format!("solve hdu2516 in.gz -o out.zst -j {jobs}")).ok();
        let open = |name| std::fs::File::open(folder.path(name)).unwrap();
        assert!(
            std::io::read_to_string(flate2::read::MultiGzDecoder::new(open("in.gz"))).unwrap()
                == input
        );
        assert!(
            zstd::decode_all(open("out.zst")).unwrap()
                == folder.feed("solve hdu2516", input).ok().as_bytes()
        );
    }
}

#[test]
fn a_file_with_neither_closing_line_nor_line_end_may_be_cut() {
    let folder = Folder::new();
    for solver in [String::new(), format!("-- {}", contestant("hdu2516 none"))] {
        let solve = |input| folder.feed(&format!("solve hdu2516 {solver}"), input);
        assert_eq!(solve("89\n14").ends(0, "may be cut short").stdout, "Second win\nFirst win\n");
        for whole in ["89\n14\n", "89\r14\r", "89\n14\n0"] {
            solve(whole).ok();
        }
    }
}
