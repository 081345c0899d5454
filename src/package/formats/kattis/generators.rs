//! BAPCtools' `generators.yaml`. `bt generate` deletes each test that it does not list.

use std::path::{Path, PathBuf};

use crate::package::index::{Listing, Pair};
use crate::package::yaml::{Yaml, YamlNode, quoted};

const INDEX: &str = "generators/generators.yaml";
const HOME: &str = "generators";

/// `data` is only ever a product of that file, so each test is listed as a copy of one beside it.
pub fn list(root: &Path, new: &[Pair]) -> Option<Listing> {
    let folder = new.first()?[0].parent()?;
    if !root.join(INDEX).is_file() || !folder.starts_with("data") {
        return None;
    }
    let mut names = (1..).map(|number| PathBuf::from(format!("manual/stonemill-{number}")));
    let copy = |name: &Path, extension: &str| Path::new(HOME).join(name).with_extension(extension);
    let is_free = |name: &PathBuf| {
        ["in", "ans"].iter().all(|it| root.join(copy(name, it)).symlink_metadata().is_err())
    };
    let originals = Vec::from_iter(new.iter().map_while(|_| names.find(is_free)));
    let mut listing = Listing::by_editing(root, INDEX, |text| {
        with_copies(text, folder, new, &originals)
            .map_err(|why| format!("`bt generate` deletes unlisted tests and {why}"))
    });
    for ([input, answer], original) in new.iter().zip(&originals) {
        listing.copies.extend([
            [input.clone(), copy(original, "in")],
            [answer.clone(), copy(original, "ans")],
        ]);
    }
    Some(listing)
}

fn with_copies(
    text: &str,
    folder: &Path,
    new: &[Pair],
    originals: &[PathBuf],
) -> Result<String, String> {
    let yaml = Yaml::parse(text)?;
    let group =
        folder.iter().skip(1).try_fold(yaml.root(), |group, name| subgroup(group, name.to_str()?));
    let tests = group
        .map(|it| it.get("data"))
        .filter(|it| it.is_set())
        .ok_or("their folder has no list there")?;
    let entry = |([input, _], original): (&Pair, &PathBuf)| {
        // The tests in a list get their numbers from their places.
        let name =
            if tests.is_list() { "".as_ref() } else { input.file_stem().unwrap_or_default() };
        Ok(format!("{}: {{copy: {}}}", quoted(name.as_ref())?, quoted(original)?))
    };
    yaml.with_entries(
        tests,
        &new.iter().zip(originals).map(entry).collect::<Result<Vec<_>, String>>()?,
    )
}

/// In a list, the second group is called `2` or `2-KEY`, with any zeros in front.
fn subgroup<'a>(group: YamlNode<'a>, name: &str) -> Option<YamlNode<'a>> {
    let members = group.get("data");
    if members.is_map() {
        return Some(members.get(name));
    }
    let (number, key) = name.split_once('-').unwrap_or((name, ""));
    let is_group = |it: &YamlNode<'_>| {
        it.keys()
            .iter()
            .any(|key| ["data", "include"].iter().any(|own| it.get(key).get(own).exists()))
    };
    Some(
        members
            .items()
            .filter(is_group)
            .nth(number.parse::<usize>().ok()?.checked_sub(1)?)?
            .get(key),
    )
}
