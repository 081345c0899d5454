//! Builds of C and C++: the cache, the precompiled header and static linking.

use std::fs;

use crate::support::*;

const PRINTS_VALUE: &str = "#include <stdio.h>\nint main() { printf(\"%d\\n\", VALUE); }\n";

/// A folder with a cache of its own, unless there is no compiler.
fn folder() -> Option<Folder> {
    if !has_tool("g++") {
        return None;
    }
    let folder = Folder::with_sum();
    folder.write("in", "9 9\n");
    Some(folder)
}

/// Runs a source file that fails, so that its output is saved.
fn stress(folder: &Folder, source: &str, variables: &[(&str, &str)]) -> Ran {
    let words = "stress p.mill --from in --json --save saved --reference 'sh sum' --";
    let mut command = folder.command(words);
    command.arg(source).env("XDG_CACHE_HOME", folder.path("cache"));
    Ran::of(command.envs(variables.iter().copied())).ends(1, "")
}

/// Asserts what `source` prints now, and that the same comes from the cache afterwards.
#[track_caller]
fn assert_prints(folder: &Folder, source: &str, variables: &[(&str, &str)], value: i32) {
    // A build is not kept if a file is as new as its start, so it may take two.
    let is_cached = (0..3).any(|_| {
        let ran = stress(folder, source, variables);
        assert_eq!(folder.read("saved/failure.out"), format!("{value}\n"));
        !ran.stderr.contains("building: ")
    });
    assert!(is_cached);
}

#[test]
fn no_change_to_a_header_is_missed() {
    let Some(folder) = folder() else { return };
    let source = "my src/a.c";
    let optional = "#if __has_include(<x/extra.h>)\n#include <x/extra.h>\n#endif\n";
    folder.write(source, format!("#include \"x/value.h\"\n{optional}{PRINTS_VALUE}"));
    let system = Folder::new();
    let path = std::env::join_paths(["absent", "first", "last"].map(|it| system.path(it))).unwrap();
    let variables = [("C_INCLUDE_PATH", path.to_str().unwrap())];
    system.write("first/x/other.h", "");
    let changes = [
        (&system, "last/x/value.h"),
        (&system, "last/x/value.h"),
        (&system, "first/x/value.h"),
        (&system, "absent/x/value.h"),
        (&folder, "my src/x/value.h"),
        (&folder, "my src/x/value.h"),
        (&system, "last/x/extra.h"),
    ];
    for (value, (home, header)) in (100..).zip(changes) {
        home.write(header, format!("#undef VALUE\n#define VALUE {value}\n"));
        let file = fs::File::open(home.path(header)).unwrap();
        file.set_modified(std::time::UNIX_EPOCH).unwrap();
        assert_prints(&folder, source, &variables, value);
    }
}

#[test]
fn no_change_to_a_source_a_flag_or_a_variable_is_missed() {
    let Some(folder) = folder() else { return };
    folder.write("a.c", PRINTS_VALUE);
    assert_prints(&folder, "a.c", &[("CFLAGS", "-DVALUE=100")], 100);
    assert_prints(&folder, "a.c", &[("CFLAGS", "-DVALUE=101")], 101);
    folder.write("a.c", format!("#include <value.h>\n{PRINTS_VALUE}"));
    for (value, name) in [(102, "one"), (103, "two")] {
        folder.write(&format!("{name}/value.h"), format!("#define VALUE {value}"));
        assert_prints(&folder, "a.c", &[("CPATH", name)], value);
    }
}

#[test]
fn what_cannot_be_watched_is_built_each_time() {
    let Some(folder) = folder() else { return };
    folder.write("a.c", PRINTS_VALUE).write("flags", "-DVALUE=100");
    folder.write("dated.c", format!("#define VALUE -__TIME__[0]\n{PRINTS_VALUE}"));
    folder.write("cc", "#!/bin/sh\nexec gcc $(cat flags) \"$@\"");
    Ran::of(&mut folder.program("chmod", "+x cc")).ok();
    for (source, variable) in
        [("a.c", ("CFLAGS", "@flags")), ("a.c", ("CC", "./cc")), ("dated.c", ("CFLAGS", ""))]
    {
        for _ in 0..3 {
            stress(&folder, source, &[variable]).ends(1, "building: ");
        }
    }
}

#[test]
fn a_damaged_or_unwritable_cache_only_costs_time() {
    let Some(folder) = folder() else { return };
    folder.write("a.c", format!("#define VALUE 100\n{PRINTS_VALUE}"));
    assert_prints(&folder, "a.c", &[], 100);
    for name in folder.names("cache/stonemill") {
        let path = folder.path("cache/stonemill").join(name);
        let bytes = fs::read(&path).unwrap();
        fs::write(path, &bytes[..bytes.len() / 2]).unwrap();
        stress(&folder, "a.c", &[]).ends(1, "building: ");
        assert_prints(&folder, "a.c", &[], 100);
    }
    let below_a_file = folder.path("in/cache");
    stress(&folder, "a.c", &[("XDG_CACHE_HOME", below_a_file.to_str().unwrap())]);
    assert_eq!(folder.read("saved/failure.out"), "100\n");
}

#[test]
fn the_header_is_precompiled_on_a_second_visit_and_follows_its_sources() {
    let Some(folder) = folder() else { return };
    let variables = [("CXXFLAGS", "-Iown")];
    let twice = "#include <bits/stdc++.h>\n".repeat(2);
    folder.write("own/bits/stdc++.h", "#define VALUE 100\n");
    let is_precompiled = [0, 1, 2].map(|edit| {
        folder.write("a.cpp", format!("// {edit}\n{twice}{PRINTS_VALUE}"));
        stress(&folder, "a.cpp", &variables).stderr.contains("building: bits/stdc++.h")
    });
    assert_eq!(is_precompiled, [false, true, false]);
    assert_prints(&folder, "a.cpp", &variables, 100);
    folder.write("own/bits/stdc++.h", "#define VALUE 101\n");
    assert_prints(&folder, "a.cpp", &variables, 101);
}

#[test]
fn threads_work_and_so_does_the_rerun_line_of_a_cached_build() {
    let Some(folder) = folder() else { return };
    let source = "#include <cstdio>\n#include <thread>
        int main() { std::thread([] { puts(\"100\"); }).join(); }";
    assert_prints(folder.write("a.cpp", source), "a.cpp", &[], 100);
    let rerun = stress(&folder, "a.cpp", &[]).json()["failure"]["rerun"].take();
    assert_eq!(Ran::of(folder.program("sh", "-c").arg(rerun.as_str().unwrap())).ok(), "100\n");
}

#[test]
fn a_name_that_clashes_with_the_static_library_still_links() {
    let Some(folder) = folder() else { return };
    let source = format!("int __libc_malloc = 100;\n#define VALUE __libc_malloc\n{PRINTS_VALUE}");
    stress(folder.write("a.c", source), "a.c", &[]);
    assert_eq!(folder.read("saved/failure.out"), "100\n");
}

#[test]
fn a_global_named_like_a_library_function_breaks_nothing() {
    let Some(folder) = folder() else { return };
    let source = "#include <cstdio>\nint strlen;\nint main() { scanf(\"%d\", &strlen); printf(\"%d%s\", strlen, stdin ? \"\\n\" : \"\"); }";
    let failure = stress(folder.write("a.cpp", source), "a.cpp", &[]).json()["failure"].take();
    assert_eq!(failure["verdict"], "wrong-answer");
    assert!(!failure["rerun"].as_str().unwrap().contains("-static"));
}

#[test]
fn the_users_own_precompiled_header_is_followed() {
    let Some(folder) = folder() else { return };
    folder.write("a.cpp", format!("#include \"own.h\"\n{PRINTS_VALUE}"));
    for value in [100, 100, 101] {
        if !folder.path("own.h").exists() || value == 101 {
            folder.write("own.h", format!("#define VALUE {value}\n"));
            Ran::of(
                &mut folder.program("g++", "-O2 -std=gnu++20 -DONLINE_JUDGE -xc++-header own.h"),
            )
            .ok();
        }
        stress(&folder, "a.cpp", &[]);
        assert_eq!(folder.read("saved/failure.out"), format!("{value}\n"));
    }
}
