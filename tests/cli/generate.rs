use crate::support::*;

/// FNV-1a, which no library's release can change.
fn hash(text: &str) -> u64 {
    text.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    })
}

/// Users keep seeds instead of files, so these may never change.
const PINNED: [(&str, u64); 16] = [
    ("uva1567 --cases 20000 --profile uniform", 0x53df_71b4_2acf_d725),
    ("uva1567 --cases 20000 --profile log", 0x6191_d4c1_862e_fb56),
    ("uva1567 --cases 20000 --profile few-k", 0xb9a1_d5df_2159_448d),
    ("uva1567 --cases 20000 --profile edges", 0x771c_eef4_8837_407e),
    ("uva1567 --cases 20000 --profile max", 0x3685_ed71_ad79_955d),
    ("hdu2516 --cases 20000 --profile uniform", 0xb830_bd66_ce6d_d672),
    ("hdu2516 --cases 20000 --profile log", 0x5317_33bd_9391_5e8b),
    ("hdu2516 --cases 20000 --profile fib", 0x06c2_e322_be29_e688),
    ("hdu2516 --cases 20000 --profile edges", 0xb193_ae25_ed01_c32a),
    ("hdu2516 --cases 20000 --profile max", 0x720a_9525_f53b_fd5f),
    ("hdu4388 --cases 3000 --profile uniform", 0x6ce9_a211_0655_cfdd),
    ("hdu4388 --cases 3000 --profile log", 0xc57b_efd2_bf80_88f4),
    ("hdu4388 --cases 3000 --profile edges", 0xb912_40f7_27be_7477),
    ("hdu4388 --cases 3000 --profile max", 0xe289_bfee_e538_1bfc),
    ("uva1567 --size 50KB --seed 18446744073709551615", 0xdfeb_8ed1_bcaf_f598),
    ("hdu4388 --size 17MiB --seed 0", 0x74be_eee1_d100_47ff),
];

#[test]
fn the_bytes_are_pinned_and_valid_for_any_thread_count() {
    let folder = Folder::new();
    for (words, pinned) in PINNED {
        let [one, many] =
            [1, 5].map(|jobs| folder.run(&format!("gen {words} -j {jobs}")).generated());
        assert_eq!([hash(&one), hash(&many)], [pinned; 2], "{words}");
        folder.feed(&format!("validate {} --any-count", &words[..7]), one).ok();
    }
}

#[test]
fn sizes_are_met_within_one_percent() {
    let folder = Folder::new();
    for problem in PROBLEMS {
        for (profile, size) in [("uniform", 20_000), ("edges", 1_000_000), ("log", 20_000_000)] {
            let len = folder
                .run(&format!("gen {problem} --profile {profile} --size {size}"))
                .generated()
                .len();
            assert!(len.abs_diff(size) <= size / 100, "{problem} {profile}: {len}");
        }
    }
}

#[test]
fn bad_arguments_say_what_would_do() {
    let folder = Folder::new();
    folder
        .run("gen hdu2516 --cases 5 --profile few-k")
        .ends(2, "it has uniform, log, fib, edges, max");
    folder.run("gen hdu2516 --cases 5 --size 1MB").ends(2, "cannot be used with");
}
