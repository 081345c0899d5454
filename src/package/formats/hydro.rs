//! Hydro: `config.yaml` may name each input and output, on its own or in subtasks.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::{JudgeFormat, PackageSettings, Unreadable, is_inside, parse_file};
use crate::package::index::{Index, Listed};
use crate::package::yaml::Yaml;

const INDEX: &str = "config.yaml";

#[derive(Debug)]
pub struct Hydro;

impl JudgeFormat for Hydro {
    fn is_root(&self, folder: &Path) -> bool {
        folder.join(INDEX).is_file()
    }

    fn read(&self, root: &Path) -> Result<PackageSettings, Unreadable> {
        let path = root.join(INDEX);
        let index = parse_file(&path, listed)?.map(|listed| Index { path, listed, counter: None });
        Ok(PackageSettings { index, ..PackageSettings::default() })
    }
}

/// Gives `None` if no case names an input, as Hydro then goes by the files' names.
fn listed(text: &str) -> Result<Option<Listed>, String> {
    let yaml = Yaml::parse(text)?;
    let groups = yaml.root().get("subtasks").items().chain([yaml.root()]);
    let cases = groups.flat_map(|group| group.get("cases").items());
    let cases: Vec<_> = cases.map(|it| ["input", "output"].map(|key| it.get(key).text())).collect();
    if cases.iter().all(|[input, _]| input.is_none()) {
        return Ok(None);
    }
    let path = |name: Option<&str>| name.filter(|it| is_inside(it)).map(PathBuf::from);
    // Subtasks may share a test.
    let pairs: Option<BTreeSet<_>> =
        cases.iter().map(|&[input, output]| Some([path(input)?, path(output)?])).collect();
    Ok(Some(match pairs {
        Some(pairs) => Listed::Pairs(pairs.into_iter().collect()),
        None => Listed::Files(cases.into_iter().flatten().flatten().map(Into::into).collect()),
    }))
}
