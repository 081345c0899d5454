//! How a new test gets into an index.

use super::*;
use crate::package::NewTests;
use crate::package::index::Listing;

/// What it takes to add one test in `target`.
fn listing(settings: &str, text: &str, files: &[&str], target: &str) -> Option<Listing> {
    let (package, folder) = package(settings, text, files);
    let mut new = NewTests::new(&package, &folder.path().join(target));
    new.names_for(&[b"new".to_vec(), b"answer".to_vec()]).unwrap();
    new.listing().map(|it| it.1)
}

#[test]
fn the_count_of_cms_is_raised_however_it_is_written() {
    for text in [
        "n_input: N",
        "\"n_input\": 'N' # 1 of them\n",
        "{name: a, n_input: N}\n",
        "n_input :\n  N\n",
        "\u{feff}n_input: N\r\n",
        "# caffè\r\ntitle: 石子 è\r\nnote: |\r\n  石子\r\n  n_input: 7\r\nn_input: N\r\n",
        "# score_type_parameters: [[100, 1]]\nn_input: N\n",
    ] {
        let listing = listing("task.yaml", &text.replace('N', "1"), &[CMS[0], CMS[2]], "");
        assert_eq!(listing.unwrap().text, Ok(text.replace('N', "2")));
    }
}

#[test]
fn a_test_is_listed_where_that_takes_no_choice() {
    let polygon = others::polygon("", "", "");
    let longer =
        polygon.replace(">2<", ">3<").replace("</tests>", " <test method=\"manual\"/></tests>");
    let files = ["tests/01", "tests/01.a", "tests/02", "tests/02.a"];
    assert_eq!(listing("problem.xml", &polygon, &files, "tests").unwrap().text, Ok(longer));

    let hydro = "subtasks:\n- cases:\n  - {input: 1.in, output: 1.out}\n  score: 100\n";
    let longer = hydro.replace("  score", "  - input: \"2.in\"\n    output: \"2.out\"\n  score");
    assert_eq!(listing("config.yaml", hydro, &["1.in", "1.out"], "").unwrap().text, Ok(longer));
    assert!(listing("config.yaml", "time: 1s", &["1.in", "1.out"], "").is_none());
}

#[test]
fn bapctools_is_told_to_copy_a_new_test() {
    let copy = "{copy: \"manual/stonemill-1\"}";
    for (text, input, more) in [
        ("data:\n secret:\n  data:\n  - a: gen 1\n", "1-a.in", format!("  - \"\": {copy}\n")),
        ("data:\n secret:\n  data:\n   '1': gen 1\n", "1.in", format!("   \"2\": {copy}\n")),
        (
            "data:\n secret:\n  data:\n  - g:\n     data:\n     - '': gen\n",
            "1-g/1.in",
            format!("     - \"\": {copy}\n"),
        ),
    ] {
        let files = ["problem.yaml", &format!("data/secret/{input}")];
        let listing = listing("generators/generators.yaml", text, &files, "").unwrap();
        assert_eq!(listing.text, Ok(text.to_owned() + &more));
        assert_eq!(listing.copies[1][1].as_os_str(), "generators/manual/stonemill-1.ans");
    }
}

#[test]
fn an_index_that_cannot_be_edited_says_why() {
    let case = "{input: 1.in, output: 1.out";
    let (cms, hydro) = (&[CMS[0], CMS[2]][..], &["1.in", "1.out"][..]);
    for (settings, text, files, why) in [
        ("task.yaml", "n_input: 1\nscore_type_parameters: [[100, 1]]\n", cms, "needs a subtask"),
        ("task.yaml", "a: &n 1\nn_input: *n\n", cms, "an alias"),
        ("gen/GEN", "1", &[CMS[0], "task.yaml"], "generator"),
        ("problem.xml", &others::polygon("", "points='1'", ""), &["tests/01"], "a group or points"),
        ("config.yaml", &format!("cases:\n- {case}, score: 100}}"), hydro, "a score"),
        (
            "config.yaml",
            &format!("subtasks: [{{cases: [{case}}}]}}, {{}}]"),
            hydro,
            "needs a subtask",
        ),
        ("config.yaml", &format!("cases: [{case}}}]"), hydro, "a line of its own"),
        ("generators/generators.yaml", "data:", &["data/secret/1.in"], "`bt generate` deletes"),
    ] {
        let found = listing(settings, text, files, "").unwrap().text.unwrap_err();
        assert!(found.contains(why), "{text}: {found}");
    }
}
