//! Files, each with the verdict that the manual gives it.

/// An input section, its limits, and files with the start of their fault, if any.
pub type Verdicts<'a> = (&'a str, &'a str, &'a [(&'a str, &'a str)]);

#[rustfmt::skip]
pub const VERDICTS: &[Verdicts<'_>] = &[
    ("n; a[n]", "-5 <= a <= n", &[
        ("2\n-5 2\n", ""), ("0\n\n", ""), ("0\n", "2:1: case 1: the file ends; expected an empty line"),
        ("2\n1 3\n", "2:3: case 1: a[2] = 3 is above n = 2 (limit: -5 <= a <= n)"),
        ("1\n-0\n", "2:1: case 1: negative zero"), ("1\n-01\n", "2:1: case 1: leading zero"),
        ("-1\n\n", "1:1: case 1: the length n = -1 is below 0"),
        ("1000000000000000000\n1\n", "2:2: case 1: line end after a[1]"),
    ]),
    ("repeat 2:; >a[2]", "total(sum(a)^2) <= 100 per line; total(sum(a)^2) <= 10", &[("1 1\n0 0\n", ""), ("1 1\n1 1\n", "2:")]),
    ("n; repeat n:; >w[]", "size(w) <= 2", &[
        ("3\n\n1 2\n\n", ""), ("2\n1\n1 2 3\n", "3:1: case 1: size(w)[2] = 3 is above 2"), ("2\n1\n", "3:1: case 1: the file ends"),
        ("1\n1 \n", "2:2: case 1: trailing space"), ("1\n\n1\n", "3:1:"),
    ]),
    ("(x y)[] \"->\" c", "", &[("-> 1\n", ""), ("1 2 -> 3\n", ""), ("1 2 3\n", "1:1: case 1: found 3 values on the line; expected groups of 2")]),
    ("k; if 6 / k > 1:; >a[k]; else:; >0", "a < 9", &[
        ("2\n1 9\n", "2:3: case 1: a[2] = 9 is not below 9"), ("7\n0\n", ""), ("0\n0\n", "1:1: case 1: the condition 6 / k > 1 cannot be computed"),
    ]),
    ("n; a[n]; i x", "x < a[i]; a != prev(a); min(a) <= 5", &[
        ("2\n5 7\n2 6\n", ""), ("2\n5 7\n1 6\n", "3:3: case 1: x = 6 is not below a[i] = 5"), ("2\n5 7\n3 0\n", "3:3: case 1: i = 3 is above n = 2"),
        ("2\n5 5\n1 0\n", "2:3: case 1: a[2] = 5 is equal to prev(a) = 5"), ("1\n7\n1 0\n", "2:1: case 1: min(a) = 7 is above 5"),
    ]),
    ("s[2]; u", "s matches \"[a-z]\\d\"; u in s", &[
        ("a1 b2\nb2\n", ""), ("a1 b22\na1\n", "1:4: case 1: s[2] = \"b22\" does not match"),
        ("a1 b2\nb1\n", "2:1: case 1: u = \"b1\" is not among the values of s"),
    ]),
    ("x; if x == \"none\":; >y", "", &[("none\n1\n", ""), ("some\n", ""), ("none\n", "1:1: case 1: the file ends inside this case; expected y")]),
    ("t; s", "if t == 1 then s in [a-z ]", &[("1\na b\n", ""), ("2\nA b\n", ""), ("1\nA b\n", "2:1: case 1: s = \"A b\" with t = 1 is not allowed")]),
    ("t x", "1 <= x; if t == 1 then x <= 10^30", &[("1 10000000000000000000000000\n", "")]),
    ("n; a[n]", "decimals(a) <= 2; 10*max(a) <= 5*min(a) - 0.001", &[("0\n\n", "")]),
    ("s[2]; i", "s in [a-z]; s[i] == \"ab\"; len(s) >= len(prev(s))", &[("a ab\n2\n", ""), ("a ab\n1\n", "2:1: case 1: the earlier s[i] is not allowed")]),
    ("(x y)[3]", "decimals(x), decimals(y) <= 18; convex(x, y)", &[("0 0 1000 0 0 0.000000000000000001\n", "")]),
    ("cases until 0:; >s", "s in [01]", &[("000\n1\n0\n", "")]),
    ("cases until 0:; >repeat 2:; >>s", "s in [01]", &[("00\n1\n0\n", "")]),
    ("s[] 0 t", "s, t in [01]", &[("00 0 1\n", ""), ("0 0 1\n", "1:4: case 1: more on the line")]),
    ("k:s", "s in [a ]", &[("1:a a\n", ""), ("1: a\n", "1:3: case 1: space at the start of s")]),
    ("s", "balanced(s)", &[("f(x[1])\n", ""), ("([)]\n", "1:1: case 1: s = \"([)]\" is not balanced"), ("é\n", "1:1: case 1: s has")]),
    ("p", "prime(p)", &[("9223372036854775783\n", ""), ("3825123056546413051\n", "1:1: case 1: p = 3825123056546413051 is not allowed")]),
    ("repeat 3:; >u v", "acyclic(1..4, u, v)", &[("1 2\n2 3\n1 3\n", ""), ("1 2\n2 3\n3 2\n", "3:3: case 1: the edges lead from 2 back to 2")]),
    ("(x y)[4]", "polygon(x, y)", &[("0 0 1 0 2 0 1 1\n", ""), ("0 0 1 1 1 0 0 1\n", "1:15: case 1: the sides that start at points 1 and 3 meet")]),
    ("(x y)[5]", "convex(x, y)", &[("0 0 5 3 -1 3 4 0 2 5\n", "1:20: case 1: the boundary goes round 2 times")]),
    ("k a[2*k] 0", "", &[("0 0\n", ""), ("0  0\n", "1:3: case 1: doubled space"), ("1 5 6 1\n", "1:7: case 1: found \"1\"; expected \"0\"")]),
    ("x", "", &[
        ("-9223372036854775808\n", ""), ("9223372036854775807\n", ""),
        ("9223372036854775808\n", "1:1: case 1: found \"9223372036854775808\" for x, which does not fit in 64 bits"),
        ("1\n2\n", "2:1: found \"2\" after the last line"),
    ]),
    ("a-b p/q", "a < b", &[
        ("-3--2 1/2\n", ""), ("3-3 1/2\n", "1:3: case 1: b = 3 is not above a = 3"),
        ("1-2 1 2\n", "1:5: case 1: found \"1\"; expected p and then \"/\""), ("1-02 1/2\n", "1:3: case 1: leading zero"),
    ]),
    ("n m", "n*m <= 10^18; n % 2 == -1; n / 2 == -1; n^3 < 0", &[
        ("-3 5\n", ""), ("3 5\n", "1:1: case 1: n = 3 is not allowed (limit: n % 2 == -1)"),
        ("-3 -9223372036854775807\n", "1:4: case 1: m = -9223372036854775807 with n = -3 is not allowed"),
    ]),
    ("n m", "n^m > 0; 6 / n > 0", &[("2 200\n", "1:3: case 1: m = 200 with n = 2 cannot be checked"), ("0 0\n", "1:1: case 1: n = 0 cannot")]),
    ("p q", "decimals(p) <= 2; decimals(q) == 1; 0 < p <= 0.3; p + 0.1 <= q; q / p <= 1e2", &[
        ("0.2 0.3\n", ""), ("0.30 0.4\n", ""), ("0.31 0.5\n", "1:1: case 1: p = 0.31 is above 0.3"),
        ("0.100 1.0\n", "1:1: case 1: decimals(p) = 3 is above 2"), ("0.1 1\n", "1:5: case 1: decimals(q) = 0 is not 1"),
        (".1 1.0\n", "1:1: case 1: no digit before"), ("1e-1 1.0\n", "1:1: case 1: found \"1e-1\" for p, with an exponent"),
        ("0.01 1.1\n", "1:6: case 1: q = 1.1 with p = 0.01 is not allowed"),
    ]),
    ("s t; line", "s, t in [a-c\\-]; s != t; len(t) == len(s); line in [a ]", &[
        ("a- -a\na  a\n", ""), ("ab ab\na\n", "1:4: case 1: t = \"ab\" with the earlier s is not allowed"),
        ("abd abc\na\n", "1:3: case 1: s has \"d\" as its character 3"), ("a bb\na\n", "1:3: case 1: len(t) = 2 is not len(s) = 1"),
        ("a b\na \n", "2:2: case 1: trailing space"), ("a b\n a\n", "2:1: case 1: space at the start"), ("a b\n\n", "2:1: case 1: blank line"),
    ]),
    ("op x", "op in {add, \"#\", 01}; x in {1, -2}", &[
        ("# -2\n", ""), ("01 1\n", ""), ("1 1\n", "1:1: case 1: op = \"1\" is not in the list"), ("add 2\n", "1:5: case 1: x = 2 is not in"),
    ]),
    ("n; repeat n as i:; >p a[i]", "p <= i; a <= index(a); sum(a) <= 2 per line", &[
        ("2\n1 1\n2 0 2\n", ""), ("2\n2 1\n", "2:1: case 1: p[1] = 2 is above i = 1"),
        ("2\n1 1\n2 2 0\n", "3:3: case 1: a[2][1] = 2 is above index = 1"), ("2\n1 1\n2 1 2\n", "3:5: case 1: sum(a) = 3 is above 2"),
    ]),
    ("repeat 2:; >one of:; >>1 x w; >>\"ask\" y x", "1 <= x <= 5; y < x; distinct(x)", &[
        ("1 5 9\nask 1 2\n", ""), ("2 1 1\n", "1:1: case 1: found \"2\"; expected one of \"1\", \"ask\""),
        ("ask 3 3\n", "1:7: case 1: x[1] = 3 is not above y = 3"), ("1 5 9\nask 1 5\n", "2:7: case 1: x[2] = 5 is there twice"),
    ]),
    ("t; cases t:; >n; >a[n]", "1 <= n; total(n) <= 3; sum(a) == n; sorted(a)", &[
        ("2\n2\n0 2\n1\n1\n", ""), ("2\n2\n1 1\n2\n1 1\n", "4:1: case 2: total(n) reaches 4 with n, above 3 (limit: total(n) <= 3); --any-count"),
        ("1\n2\n2 0\n", "3:3: case 1: a[2] = 0 is below the value before it"), ("1\n2\n1 2\n", "3:3: case 1: sum(a) = 3 is not n = 2"),
    ]),
    ("a[2] b[2]; repeat 2:; >p[2]", "increasing(a); distinct(b); permutation(p) per line", &[
        ("1 2 2 1\n1 2\n2 1\n", ""), ("1 1 2 1\n", "1:3: case 1: a[2] = 1 is not above"),
        ("1 2 2 1\n1 3\n", "2:3: case 1: p[1][2] = 3 is above 2"), ("1 2 2 1\n1 2\n2 2\n", "3:3: case 1: p[2][2] = 2 is there twice"),
    ]),
    ("repeat 2:; >k p[k]", "permutation(p)", &[("1 2\n1 1\n", ""), ("1 3\n1 1\n", "2:3: case 1: 3 is among only 2 values")]),
    ("n m; repeat m:; >u v", "tree(1..n, u, v)", &[
        ("1 0\n", ""), ("3 2\n1 2\n3 1\n", ""), ("3 2\n1 2\n2 1\n", "3:3: case 1: the edge u = 2, v[2] = 1 closes a cycle"),
        ("3 1\n1 2\n", "2:3: case 1: the graph of 1 edge falls into 2 parts"), ("2 1\n1 3\n", "2:3: case 1: v[1] = 3 is above n = 2"),
        ("1000000000000 2\n999999999999 5\n5 999999999999\n", "3:3: case 1: the edge"),
    ]),
    ("n m; repeat m:; >u v", "simple(0..n-1, u, v); connected(0..n-1, u, v)", &[
        ("3 3\n0 1\n1 2\n2 0\n", ""), ("2 1\n1 1\n", "2:3: case 1: the edge u = 1, v[1] = 1 is a loop"),
        ("3 2\n0 1\n1 0\n", "3:3: case 1: the edge u = 1, v[2] = 0 is there twice"), ("4 2\n0 1\n2 3\n", "3:3: case 1: the graph of 2 edges falls"),
    ]),
    ("cases until 0 0:; >a b c", "0 <= a, b, c; cases <= 2", &[
        ("0 0 0\n0 1 0\n0 0\n", ""), ("0 0\n", "1:3: cases = 0 is below 1"), ("1 1 1\n", "2:1: the file ends; expected the closing 0 0"),
        ("1 1 1\n1 1 1\n1 1 1\n0 0\n", "3:1: case 3: cases = 3 is above 2"), ("1 1 1\n0 0\n1\n", "3:1: found \"1\" after the closing 0 0"),
    ]),
    ("k; cases until \"END\":; >s; >blank", "s in [A-Z]; count(s, [E]) <= k", &[
        ("1\nENDS\n\nEND\n", ""), ("1\nA\nEND\n", "3:1: case 1: found \"END\"; expected an empty line"), ("1\nEE\n\nEND\n", "2:1: case 1: count(s, [E]) = 2 is above k = 1"),
    ]),
    ("cases until end:; >n", "", &[("5\n6\n", ""), ("", "the file is empty"), ("5\n\n", "2:1: case 2: blank line"), ("5\n6", "2:2: case 2: no final newline")]),
    ("n m; repeat n:; >repeat m:; >>x", "", &[("1000000000000000000 0\n", ""), ("2 1\n5\n", "2:1: case 1: the file ends inside")]),
    ("m; cases until end:; >repeat m:; >>x", "", &[("1\n5\n6\n", ""), ("0\n5\n", "1:1: case 1048")]),
    ("n m; repeat n:; >a[m]", "", &[("2 0\n\n\n", ""), ("1000000000000000000 0\n\n", "3:1: case 1: the file ends; expected an empty line")]),
];
