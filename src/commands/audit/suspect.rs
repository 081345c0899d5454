//! Whether it is the reference that is wrong, and not the answers that it disagrees with.

use std::path::Path;

use super::examine::Runnable;
use crate::text::quote;

/// Why the reference is the suspect, if it is. `root` is the folder that the tests are in.
pub fn suspicion(root: &Path, tests: &[Runnable]) -> Option<String> {
    let compared: Vec<_> = tests.iter().filter_map(|it| Some((it, it.disputed?))).collect();
    let wrong = compared.iter().filter(|it| it.1 > 0).map(|it| &it.0.test.input);
    let root = root.canonicalize().unwrap_or_default();
    let folder = Path::new(root.file_name().unwrap_or_default());
    if let Some(sample) = wrong.clone().find(|input| is_sample(&folder.join(input))) {
        return Some(format!("it disagrees with the sample {}", quote::path(sample)));
    }
    // The answers of a single test are its cases.
    let (wrong, all) = match compared[..] {
        [(only, disputed)] => (disputed.min(only.cases), only.cases),
        _ => (wrong.count() as u64, compared.len() as u64),
    };
    (wrong > 1 && 2 * wrong > all).then(|| format!("it disagrees with {wrong} of {all} answers"))
}

fn is_sample(input: &Path) -> bool {
    let mut names = input.iter().rev().map(|name| name.to_string_lossy().to_lowercase());
    let file = names.next().unwrap_or_default();
    let words = ["sample", "example"];
    words.iter().any(|word| file.contains(word))
        || names.any(|folder| words.contains(&folder.trim_end_matches('s')))
}
