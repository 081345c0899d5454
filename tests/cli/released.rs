//! The JSON fields and messages that scripts read. `generate.rs` pins their `gen` bytes.

use serde_json::Value;

use crate::support::*;

/// The path of every field in `value`, with lists looked at through their first item.
fn fields(value: &Value) -> Vec<String> {
    match value {
        Value::Array(items) => items.first().map_or(Vec::new(), fields),
        Value::Object(object) => {
            let paths = object.iter().flat_map(|(name, inner)| {
                fields(inner).into_iter().map(move |path| format!("{name}.{path}"))
            });
            paths.chain(object.keys().cloned()).collect()
        }
        _ => Vec::new(),
    }
}

#[track_caller]
fn assert_has(json: &Value, released: &[(&str, &str)]) {
    let present = fields(json);
    for (parent, names) in released {
        for name in names.split_whitespace() {
            assert!(present.contains(&format!("{parent}{name}")), "{parent}{name} in {json:#}");
        }
    }
}

#[test]
fn json_keeps_its_fields() {
    let folder = Folder::new();
    let audit = folder.write("1.in", "1\n1\n3\n").run("audit hdu4388 . --json").json();
    let witness = "name about file case sampled";
    assert_has(
        &audit,
        &[
            ("", "problem right strong inputs cases notes wins losses written"),
            ("findings.", "kind file line column case message"),
            ("bounds.", "variable min max least greatest min_reached max_reached"),
            ("sizes.", "from to cases"),
            ("classes.", witness),
            ("mistakes.", witness),
        ],
    );
    let variables = [0, 1, 2].map(|index| audit["bounds"][index]["variable"].clone());
    assert_eq!(variables, ["t", "n", "pile"]);

    let mut stress = folder.command("stress hdu2516 --json --");
    assert_has(
        &Ran::of(stress.arg(&*CONTESTANT).args(["hdu2516", "reversed"])).json(),
        &[
            ("", "problem seed rounds_passed cases_passed most_seconds most_memory_bytes"),
            ("failure.", "verdict detail round cases fully_shrunk input expected actual stderr"),
            ("failure.", "saved reproduce explain"),
        ],
    );

    let mut bench = folder.command("bench hdu2516 --size 1KB --json --against");
    bench.arg(format!("{} hdu2516 none", shlex::try_quote(CONTESTANT.to_str().unwrap()).unwrap()));
    assert_has(
        &Ran::of(&mut bench).json(),
        &[
            ("", "cpu vector_path threads pairs"),
            (
                "workloads.",
                "workload problem input_bytes output_bytes cases seconds peak_memory_bytes",
            ),
            ("workloads.", "megabytes_per_second cases_per_second floor_seconds floor_multiple"),
            ("workloads.", "fastest_seconds fastest_floor_seconds textbook_seconds_estimate"),
            ("workloads.against.", "verdict detail seconds peak_memory_bytes"),
        ],
    );
}

#[test]
fn whole_messages_are_pinned() {
    let folder = Folder::new();
    for (words, input, message) in [
        (
            "validate uva1567",
            "21\n",
            "1:1: t = 21 is above 20 (limit: 1 <= t <= 20); --any-count lifts this limit",
        ),
        ("validate uva1567 --any-count", "0\n", "1:1: t = 0 is below 1 (limit: 1 <= t <= 20)"),
        ("validate uva1567", "1\n-5 1\n", "2:1: case 1: n = -5 is below 2 (limit: 2 <= n <= 10^8)"),
        (
            "validate uva1567",
            "1\n5 2000000000000000000\n",
            "2:3: case 1: k = 2000000000000000000 is above 100000 (limit: 1 <= k <= 10^5)",
        ),
        (
            "validate uva1567 --any-count",
            "x\n",
            "1:1: found \"x\" for t, which is text; expected a whole number",
        ),
        (
            "validate uva1567",
            "1\n5 1 2\n",
            "2:4: case 1: more on the line after k; expected a line end (LF)",
        ),
        (
            "validate uva1567",
            "1\n5",
            "2:1: case 1: the file declares 1 case and ends inside this one; expected k",
        ),
        ("validate hdu2516", "0\n", "1:1: cases = 0 is below 1 (limit: 1 <= cases)"),
        (
            "validate hdu2516",
            "5\n0 \n",
            "2:2: trailing space after \"0\"; expected a line end (LF)",
        ),
        ("validate hdu2516", "5\n00\n", "2:1: leading zero in \"00\"; expected 0"),
        (
            "validate hdu4388",
            "1\n2\n5\n6\n",
            "3:2: case 1: line end after pile[1]; expected one space and pile[2]",
        ),
        ("validate hdu4388", "1\n0\n\n", "2:1: case 1: n = 0 is below 1 (limit: 1 <= n <= 50)"),
        (
            "solve hdu4388",
            "2\n1\n5\n",
            "3:1: case 2: the file declares 2 cases and ends after 1; expected n",
        ),
        (
            "solve hdu2516",
            "5\n-1\n",
            "2:1: case 2: found \"-1\" for n, a negative number; expected a whole number from 1 to 10^18",
        ),
        (
            "solve uva1567",
            "1\n5 99999999999999999999\n",
            "2:3: case 1: found \"99999999999999999999\" for k, which is above the limit of 10^18; expected a whole number from 1 to 10^18",
        ),
    ] {
        let stderr = folder.feed(words, input).stderr;
        assert_eq!(stderr.split_once("<stdin>:").unwrap().1.trim_end(), message);
    }
}
