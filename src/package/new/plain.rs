//! New tests for any judge, with the programs beside them.

use super::NewPackage;
use crate::os::NewFile;

pub fn files(package: &NewPackage) -> Vec<NewFile<'_>> {
    let mut files = vec![NewFile::new("validator.cpp", package.validator.as_bytes())];
    files.extend(package.token_checker().map(|it| NewFile::new("checker.cpp", it.into_bytes())));
    files.extend(package.checker.iter().map(|(it, _)| NewFile::new(&*it.name, &it.text[..])));
    files.extend(package.programs_beside_tests("right"));
    files
}
