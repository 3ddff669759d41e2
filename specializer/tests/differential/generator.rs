//! Random Java methods. Each ends, and is decided by its seed alone.

use fastrand::Rng;

const PARAMETERS: &str = "int i0, int i1, long l0, float f0, double d0, int[] p, int[] q, long[] ls, double[] ds, \
    float[] fs, byte[] bs, char[] cs, short[] ss, boolean[] zs, String s, String t, RandomCalls.Box o, RandomCalls.Box u";
const LOCALS: &str = "int i2 = 1, i3 = i0; long l1 = 0; float f1 = 1; double d1 = 0; int[] r = new int[8]; \
    RandomCalls.Box n = new RandomCalls.Box(i1);";
pub const HELPERS: &str = "static final int[] TABLE = {3, 1, 4, 1, 5, 9, 2, 6};
    static final Integer ONE = 1, THOUSAND = 1000;
    static int clamp(int v, int low, int high) { return v < low ? low : v > high ? high : v; }
    static long power(long base, int n) { return n <= 0 ? 1 : base * power(base, n - 1); }
    static int find(int[] a, int v) { for (int i = 0; i < a.length; i++) { if (a[i] == v) return i; } return -1; }
    static boolean spins(int v, int n) { return n > 0 && (v % 5 == 0 || spins(v * 3 + n, n - 1)); }
    static void copy(int[] a, int from, int[] b, int to, int n) { System.arraycopy(a, from, b, to, n); RandomCalls.recordStore(b, to, n); }
    static int checked(int v) { if (v == 3) throw new IllegalStateException(\"bad \" + v); return v; }";

/// In a template, `I`, `J`, `F`, `D` and `Z` after a `$` are expressions of that type, `$X` is an
/// index, `$K` a literal, `$S` a block, and `{a|b}` after a `$` a choice.
const INTS: &[&str] = &[
    "($I ${+|-|*|&|^|+|-} $I)",
    "($I | $I)",
    "($I ${<<|>>|>>>} ${$I|$K})",
    "($I ${+|-|*|&|*} $K)",
    "($I ${/|%} ${$N|$N|$N|$I|($I * 2 + 1)})",
    "(${-|~} $I)",
    "((int) ${$J|$F|$D})",
    "((int) (${byte|char|short}) $I)",
    "($Z ? $I : $I)",
    "${p|q|r|r|TABLE}[$X]",
    "((int) ${bs|cs|ss}[$X])",
    "${p|q|bs}.length",
    "((int) ${s|t}.charAt($X))",
    "${s|t}.${length|length|hashCode}()",
    "${o|u|n}.${fixed|count|count}",
    "((int) o.small)",
    "${o|n}.bump($I)",
    "Math.${min|max|floorMod|addExact|floorDiv}($I, ${$I|$N})",
    "Math.abs($I)",
    "Math.round($F)",
    "Integer.${compare|compareUnsigned|rotateLeft|rotateRight}($I, $I)",
    "Integer.${bitCount|numberOfLeadingZeros|numberOfTrailingZeros|reverseBytes|reverse|signum|highestOneBit}($I)",
    "Long.${bitCount|numberOfLeadingZeros|numberOfTrailingZeros|signum|hashCode}($J)",
    "Long.compare($J, $J)",
    "Double.compare($D, $D)",
    "Float.floatToIntBits($F)",
    "clamp($I, $K, $I)",
    "find(${p|q|r}, $I)",
    "checked($I)",
    "Integer.valueOf($I).intValue()",
    "indyscope.Specializer.${makeStatic($I & 3)|makeDynamic($I)}",
];
const LONGS: &[&str] = &[
    "($J ${+|-|*|&|^} $J)",
    "($J | $J)",
    "($J ${<<|>>|>>>} ${$I|$K})",
    "($J ${/|%} ${$N|$J|($J * 2 + 1)|$L})",
    "(${-|~} $J)",
    "((long) ${$I|$I|$F|$D})",
    "($Z ? $J : $J)",
    "ls[$X]",
    "Math.${min|max}($J, $J)",
    "Math.abs($J)",
    "Math.round($D)",
    "Long.${rotateLeft|rotateRight}($J, $I)",
    "Long.reverseBytes($J)",
    "Double.doubleToLongBits($D)",
    "power($J, ${3|i0 & 3})",
];
const FLOATS: &[&str] = &[
    "($F ${+|-|*|/|%} $F)",
    "(- $F)",
    "((float) ${$I|$J|$D})",
    "($Z ? $F : $F)",
    "fs[$X]",
    "Math.${min|max}($F, $F)",
    "Math.${abs|signum}($F)",
    "Math.fma($F, $F, $F)",
];
const DOUBLES: &[&str] = &[
    "($D ${+|-|*|/|%|+|*} $D)",
    "(- $D)",
    "((double) ${$I|$J|$F})",
    "($Z ? $D : $D)",
    "ds[$X]",
    "${o|n}.weight",
    "Math.${min|max}($D, $D)",
    "Math.${abs|sqrt|floor|ceil|rint|signum}($D)",
    "Math.pow($D, 2)",
];
const CONDITIONS: &[&str] = &[
    "($I $C $I)",
    "($I $C $K)",
    "($V $C $K)",
    "($V $C $V)",
    "${(i0 $C $K && i0 $C $K)|(!(i1 $C $K) && i1 $C $K && $Z)|(l0 $C $K && l0 $C $L)}",
    "($J $C $J)",
    "($F $C $F)",
    "($D $C $D)",
    "(! $Z)",
    "($Z && $Z)",
    "($Z || $Z)",
    "zs[$X]",
    "($I % ${2|4|3} == 0)",
    "${s|t}.equals(${t|\"abababab\"})",
    "(p ${==|!=} q)",
    "(${o|bs} ${==|!=} null)",
    "(o == u)",
    "s.equals(\"${|a|ab|aba|abababa|abab\\u20ac}\")",
    "(Integer.valueOf($I) == ${Integer.valueOf($I)|ONE|THOUSAND})",
    "spins($I, $I & 7)",
    "s.startsWith(${t|\"ababa\"})",
];
const SIMPLE: &[&str] = &[
    "$V ${=|+=|^=|-=|*=} $I;",
    "$V = $I;",
    "$V${++|--};",
    "l${0|1} ${=|+=|^=} $J;",
    "f${0|1} ${=|+=|*=} $F;",
    "d${0|1} ${=|+=|-=} $D;",
    "{ int[] a@ = ${p|q|r|r}; int x@ = $X; a@[x@] ${=|+=} $I; RandomCalls.recordStore(a@, x@, 1); }",
    "{ int x@ = $X; ${ls[x@] = $J; RandomCalls.recordStore(ls, x@, 1);|ds[x@] += $D; RandomCalls.recordStore(ds, x@, 1);|fs[x@] = $F; RandomCalls.recordStore(fs, x@, 1);|bs[x@] += $I; RandomCalls.recordStore(bs, x@, 1);|cs[x@] = (char) $I; RandomCalls.recordStore(cs, x@, 1);|ss[x@] = (short) $I; RandomCalls.recordStore(ss, x@, 1);|zs[x@] = $Z; RandomCalls.recordStore(zs, x@, 1);} }",
    "{ RandomCalls.Box b@ = ${o|u|n}; ${b@.count = $I; RandomCalls.recordStore(b@, \"count\")|b@.weight += $D; RandomCalls.recordStore(b@, \"weight\")|b@.small += $I; RandomCalls.recordStore(b@, \"small\")}; }",
    "if ($V $C $K) ${o|u}.bump(${0|$I});",
    "{ int x@ = ${0|1|2}; if ($V $C $K) { p[x@] += ${0|$V}; RandomCalls.recordStore(p, x@, 1); } }",
    "if ($Z) return RESULT;",
    "${r = new int[8]|r = r.clone()|copy(${p|q|r}, $X & 3, ${q|r}, ${1|$X}, ${3|$I & 3})|java.util.Arrays.fill(r, $I)};",
];
/// `@` is the counter of the loop that the template opens.
const COMPOUND: &[&str] = &[
    "if ($Z) $S",
    "if ($Z) $S else $S",
    "switch ($I${ & 3| % 5|}) { case 0: $S break; case 1: case 2: $S case ${3|-1|1000}: $S break; default: $S }",
    "for (int @ = ${0|0|1}; @ ${<|<|<=} ${4|7|p.length|q.length - 1|s.length()|($I & 7)}; @${++|++| += 2}) $B",
    "for (int @ = ${p.length - 1|5|($I & 7)}; @ ${>=|>} 0; @--) $B",
    "{ int @ = 0; do $B while (++@ < 6 && $Z); }",
    "for (int @ = ${0|1|i0 & 3|i1}; @ ${<|<=} ${4|7|p.length|q.length - 1|i0}; @${++| += 2| += 3}) { int x@ = ${@|@ + 1|@ - 1|2 * @|7 - @|@ + i1|@ * (i0 % 2 * 2 + 1)}; q[x@] ${=|+=} ${$V|p[@]}; RandomCalls.recordStore(q, x@, 1); }",
    "for (int @ = ${2|1|i0 % 5}; @ ${>|>=} 0; @${--| -= 2}) for (int j@ = 0; j@ < ${3|@|i1}; j@++) { int x@ = @ * ${2|3|i1} ${+|-} j@; p[x@] = $V; RandomCalls.recordStore(p, x@, 1); if (j@ > 20) break; }",
    "try $S catch (RuntimeException e@) { i3++; }",
    "for (int @ = 0, fuel@ = 0; @ < p.length && fuel@++ < 20; @++) { switch (p[@] & 3) { case 0: $S break; case 1: if ($Z) @ = (p[@] >> 2 & 7) - 1; break; case 2: r[p[@] >> 2 & 7] += $I; break; default: $S } }",
];

struct Generator {
    rng: Rng,
    text: String,
    /// The counters in scope.
    counters: Vec<String>,
    names: usize,
}

/// The source of a static method named `m` and the seed.
pub fn method(seed: u64) -> String {
    let mut generator = Generator {
        rng: Rng::with_seed(seed),
        text: String::new(),
        counters: Vec::new(),
        names: 0,
    };
    for _ in 0..generator.rng.usize(1..6) {
        generator.statement(3);
    }
    let (ty, result) = generator.pick(&[
        ("int", "i0 + 3 * i1 + 5 * i2 + 7 * i3 + r[1] + n.count"),
        ("long", "l0 ^ l1 ^ i2 ^ (long) i3 << 32 ^ Double.doubleToLongBits(d0 + d1 + f0 + f1)"),
        ("long", "l0"),
        ("double", "d0 + d1 + i2"),
        ("float", "f0 + f1"),
        ("boolean", "i0 + i2 < i1 + i3"),
        ("int[]", "new int[] {i0, i1, i2, i3, (int) l0, r[0], r[7]}"),
        ("int[]", "r"),
        ("Integer", "i0 ^ i1 ^ i2 ^ i3"),
    ]);
    format!(
        "static {ty} m{seed}({PARAMETERS}) {{\n{LOCALS}\n{}return RESULT;\n}}\n",
        generator.text
    )
    .replace("RESULT", result)
}

/// The text up to the brace that closes a choice, split at its own bars, and the rest.
fn choices(text: &str) -> (Vec<&str>, &str) {
    let (mut all, mut start, mut depth) = (Vec::new(), 0, 0);
    for (at, letter) in text.char_indices() {
        match (letter, depth) {
            ('|' | '}', 0) => all.push(&text[std::mem::replace(&mut start, at + 1)..at]),
            ('{', _) => depth += 1,
            ('}', _) => depth -= 1,
            _ => {}
        }
        if letter == '}' && start == at + 1 {
            break;
        }
    }
    (all, &text[start..])
}

impl Generator {
    fn pick<T: Copy>(&mut self, all: &[T]) -> T {
        all[self.rng.usize(..all.len())]
    }

    fn statement(&mut self, depth: u32) {
        let all = if depth > 0 && self.rng.u32(..5) < 2 { COMPOUND } else { SIMPLE };
        self.names += 1;
        let (template, counter) = (self.pick(all), format!("k{}", self.names));
        self.expand(&template.replace('@', &counter), depth, &counter);
        self.text.push('\n');
    }

    fn block(&mut self, depth: u32, counter: Option<&str>) {
        self.text.push_str("{\n");
        self.counters.extend(counter.map(String::from));
        for _ in 0..self.rng.usize(1..4) {
            self.statement(depth - 1);
            if counter.is_some() && self.rng.u32(..5) == 0 {
                self.expand("if ($Z) ${break|continue};\n", 0, "");
            }
        }
        self.counters.truncate(self.counters.len() - usize::from(counter.is_some()));
        self.text.push('}');
    }

    fn expand(&mut self, mut template: &str, depth: u32, counter: &str) {
        while let Some((before, after)) = template.split_once('$') {
            self.text.push_str(before);
            template = &after[1..];
            match after.as_bytes()[0] {
                b'{' => {
                    let (all, rest) = choices(template);
                    let chosen = self.pick(&all);
                    self.expand(chosen, depth, counter);
                    template = rest;
                }
                b'S' => self.block(depth, None),
                b'B' => self.block(depth, Some(counter)),
                kind => self.operand(kind, if counter == "operand" { depth } else { 2 }),
            }
        }
        self.text.push_str(template);
    }

    fn operand(&mut self, kind: u8, depth: u32) {
        let is_leaf = depth == 0 || self.rng.u32(..4) == 0;
        let counter = self.rng.choice(&self.counters).cloned().filter(|_| self.rng.u32(..3) > 0);
        let template = match (kind, is_leaf, counter) {
            (b'I', true, Some(counter)) if self.rng.bool() => counter,
            (b'X', _, Some(counter)) => format!(
                "${{{counter}|{counter}|({counter} & 7)|({counter} + 1)|({counter} - 1 & 7)}}"
            ),
            (b'X', ..) => "${0|1|2|3|7|0|1|2|($I & 7)|($I & 7)|($I & 3)|(($I & 3) + 2)|$V}".into(),
            (b'V', ..) => "i${0|1|2|3}".into(),
            (b'C', ..) => "${<|<=|>|>=|==|!=}".into(),
            (b'N', ..) if self.rng.u32(..3) == 0 => {
                format!("({})", self.rng.i32(..) >> self.rng.u32(..31) | 2)
            }
            (b'L', ..) => format!("({}L)", self.rng.i64(..) >> self.rng.u32(..63) | 2),
            (b'N', ..) => {
                "(${1|-1|2|3|4|5|7|8|10|31|-3|-8|1000|65536|Integer.MAX_VALUE|Integer.MIN_VALUE})"
                    .into()
            }
            (b'K', ..) => "${0|0|1|2|255|32|$N|$N}".into(),
            (b'I', true, _) => "${$V|$V|$V|$K}".into(),
            (b'J', true, _) => {
                "${l0|l1|l0|l1|${0L|1L|(-1L)|Long.MIN_VALUE|Long.MAX_VALUE|$L}}".into()
            }
            (b'F', true, _) => "${f0|f1|${0f|(-0f)|1f|2f|0.1f|Float.NaN}}".into(),
            (b'D', true, _) => "${d0|d1|${0.0|(-0.0)|1.0|(-1.0)|4.0|0.3|1e308|Double.NaN}}".into(),
            (b'Z', true, _) => "($V $C ${$V|$K})".into(),
            _ => self
                .pick(
                    [INTS, LONGS, FLOATS, DOUBLES, CONDITIONS]
                        [b"IJFDZ".iter().position(|&letter| letter == kind).unwrap()],
                )
                .into(),
        };
        self.expand(&template, depth.saturating_sub(1), "operand");
    }
}
